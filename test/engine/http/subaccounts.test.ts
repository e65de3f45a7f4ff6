import { named, webhookForm } from '../../../harness/parameters';
import type { Fault, Seen } from '../../../harness/stand-in';
import { newSpace } from '../../../harness/stand-in/state';
import { CONTINUE, setUp } from '../../support/engine';
import { PROXY_PAGE } from '../../support/faults';

const LONG_WAIT: Fault = { status: 429, headers: { 'Retry-After': '3600' } };
const USED_UP = { 'RateLimit-Limit': '5', 'RateLimit-Remaining': '0', 'RateLimit-Reset': '3600' };

const subaccountOf = ({ headers }: Seen) => headers['bctrl-subaccount-id'];

/** Creates `each` tools in each of `count` subaccounts, which take turns. */
async function customers(count: number, each = 1) {
	const { api, engine } = await setUp();
	const items = named(count * each).map((item, at) => ({ ...item, sub: `s${at % count}` }));
	api.state.spaces.push(...items.slice(0, count).map(({ sub }) => newSpace('main', true, sub)));
	async function create(concurrency = 256, changes = {}) {
		const credential = { subaccountId: '={{ $json.sub }}', ...changes };
		const form = webhookForm('create', { options: { concurrency } });
		const output = await engine.output(form, { items, credential, node: CONTINUE });
		const failed = items.filter((_, at) => output[at].error).map(({ sub }) => sub);
		return { output, failed };
	}
	return { api, create };
}

describe('over 300 subaccounts', () => {
	test('a wrong key is sent for two rounds at most', async () => {
		const { api, create } = await customers(300);
		const { output } = await create(256, { apiKey: 'a-wrong-key' });
		expect(output.map(({ error }) => error)).toEqual(
			Array.from(
				{ length: 300 },
				(_, at) => `The API key is not valid (in the subaccount "s${at}")`,
			),
		);
		expect(api.requests.length).toBeLessThan(2 * 64);
	});

	test('an outage is given up as a whole', async () => {
		const { api, create } = await customers(300);
		api.intercept = () => PROXY_PAGE;
		const { output, failed } = await create(1);
		expect(failed).toHaveLength(300);
		expect(output[299].details.hint).toMatch(/gave up on all remaining items/);
		expect(api.requests.length).toBeLessThanOrEqual(40);
	});

	test('a rate limit that they share is kept to', async () => {
		const { api, create } = await customers(300);
		api.limitWrites({ perSecond: 20, kind: 'window' });
		expect((await create()).failed).toEqual([]);
		// Only the first round goes out before a reply has told the limit.
		expect(api.writes.filter(({ status }) => status === 429).length).toBeLessThan(300);
	});

	test('a long wait that they share is not asked of each', async () => {
		const { api, create } = await customers(300);
		api.intercept = () => LONG_WAIT;
		const { output } = await create(8);
		expect(output.filter(({ details }) => /asks for a wait of/.test(details.hint))).toHaveLength(
			300,
		);
		expect(api.requests.length).toBeLessThanOrEqual(64 + 8);
	});

	test.each<Fault>([{ status: 401 }, LONG_WAIT])(
		'%j for every third fails no other',
		async (fault) => {
			const { api, create } = await customers(300);
			const isHit = (sub: unknown) => Number(String(sub).slice(1)) % 3 === 0;
			api.intercept = (seen) => (isHit(subaccountOf(seen)) ? fault : undefined);
			const { failed } = await create(8);
			expect([failed.length, failed.every(isHit)]).toEqual([100, true]);
		},
	);
});

test.concurrent.each<[Fault, number]>([
	[{ status: 401, code: 'auth.subaccount_invalid' }, 1],
	[{ status: 403, code: 'subaccount.archived' }, 3],
	[{ status: 404, code: 'subaccount.not_found' }, 3],
	[LONG_WAIT, 1],
	[{ status: 429, headers: { 'Retry-After': '3600', ...USED_UP } }, 1],
])("one subaccount's %j fails its items alone, after at most %d requests", async (fault, most) => {
	const { api, create } = await customers(3, 3);
	api.intercept = (seen) => (subaccountOf(seen) === 's0' ? fault : undefined);
	expect((await create(1)).failed).toEqual(['s0', 's0', 's0']);
	expect(api.requests.filter((seen) => subaccountOf(seen) === 's0').length).toBeLessThanOrEqual(
		most,
	);
});
