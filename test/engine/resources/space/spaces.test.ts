import fc from 'fast-check';

import { byId, byName, callWithJson, HOOK_URL } from '../../../../harness/parameters';
import { newBrowser } from '../../../../harness/stand-in/browserState';
import { cents } from '../../../../nodes/Bctrl/form/fields';
import { setUp } from '../../../support/engine';

const save = (options = {}, name = 'staging') => ({
	resource: 'space',
	operation: 'getOrCreate',
	name,
	options,
});
const remove = (space, more = {}) => ({ resource: 'space', operation: 'delete', space, ...more });

describe('Allowed Secrets', () => {
	test.concurrent("lets a new Space's tools use its own secret, and no other", async () => {
		const { api, engine } = await setUp();
		await engine.output(save({ allowedSecrets: 'signing/c1' }, 'c1'));
		expect(api.writes).toHaveLength(1);
		api.calls.behaviours.set('crm.lookup', () => 'Done');
		const space = byName('c1');
		async function callSignedWith(path: string) {
			const additionalFields = { authSecret: byId(path) };
			await engine.output({
				operation: 'upsert',
				space,
				name: 'crm.lookup',
				url: HOOK_URL,
				additionalFields,
			});
			return (await engine.run(callWithJson('crm.lookup', { space }))).error?.message;
		}
		expect(await callSignedWith('signing/c1')).toBeUndefined();
		expect(await callSignedWith('signing/c10')).toContain('path_denied');
	});

	test.concurrent('keeps the rest of the policy, also where the list leaves it out', async () => {
		const { api, engine } = await setUp();
		const [, staging] = api.state.spaces;
		const rest = { network: { deny: ['*.test'] }, storage: { namespace: 'own' } };
		const secrets = { deny: ['a/root'], env: { KEY: 'secret:a/key#value' } };
		staging.environment = { ...rest, secrets: { ...secrets, allow: ['old'] } };
		const text = JSON.stringify({ data: [{ ...staging, environment: {} }], nextCursor: null });
		api.intercept = ({ path }) => (path === '/v1/spaces' ? { status: 200, text } : undefined);

		expect(await engine.output(save({ allowedSecrets: 'a, b/c' }))).toMatchObject([
			{ action: 'updated' },
		]);
		expect(staging.environment).toEqual({ ...rest, secrets: { ...secrets, allow: ['a', 'b/c'] } });

		Object.assign(api, { intercept: () => {}, requests: [] });
		for (const options of [{}, { allowedSecrets: '["b/c", "a"]' }]) {
			expect(await engine.output(save(options))).toMatchObject([{ action: 'unchanged' }]);
		}
		expect(api.requests.map(({ path }) => path)).toEqual(['/v1/spaces', '/v1/spaces']);
	});

	test.concurrent.each(['=signing/{{ $json.blank }}', 'signing/*', '[]', ','])(
		'refuses %s, which might allow too much',
		async (allowedSecrets) => {
			const { api, engine } = await setUp();
			const message = await engine.failure(save({ allowedSecrets }), { items: [{ blank: '' }] });
			expect([message, api.writes]).toEqual([expect.stringContaining("'Allowed Secrets'"), []]);
		},
	);
});

describe('Monthly Limit', () => {
	test.concurrent(
		'is sent in cents when it differs. 0 is a cap, and a blank keeps it',
		async () => {
			const { api, engine } = await setUp();
			const seen: unknown[] = [];
			for (const limit of [19.99, '$19.99', 0, '', null, '1.234,50', '(none)']) {
				const form = save({ monthlyLimit: '={{ $json.limit }}' });
				const [{ action }] = await engine.output(form, { items: [{ limit }] });
				seen.push([action, api.state.spendingCaps[api.space('staging')]]);
			}
			expect(seen).toEqual([
				['updated', 1999],
				['unchanged', 1999],
				['updated', 0],
				['unchanged', 0],
				['unchanged', 0],
				['updated', 123_450],
				['updated', null],
			]);
			expect(api.writes).toHaveLength(4);
		},
	);

	test.concurrent.each([-1, 0.005, '1,000', '1.000', '5 €', '$', true])(
		'refuses %s before the Space is made',
		async (monthlyLimit) => {
			const { api, engine } = await setUp();
			const message = await engine.failure(save({ monthlyLimit }, 'New'));
			expect([message, api.writes]).toEqual([expect.stringContaining("'Monthly Limit'"), []]);
		},
	);

	test('loses no cent of any amount', () => {
		const isKept = (amount: number) =>
			cents(amount / 100) === amount && cents((amount / 100).toFixed(2)) === amount;
		fc.assert(fc.property(fc.integer({ min: 0, max: 100_000_000_000 }), isKept), {
			seed: 1,
			numRuns: 5000,
		});
		expect(cents(0.1 + 0.2)).toBe(30);
	});
});

describe('Delete', () => {
	test.concurrent(
		'counts what would go, and deletes no Space until With Contents is on',
		async () => {
			const { api, engine } = await setUp();
			const id = api.space('staging');
			for (const name of ['a.one', 'a.two']) api.seed(name, {}, 'staging');
			api.agents.create('helper', id);
			api.files.add({ filename: 'a.txt', bytes: Buffer.from('A') }, id);
			api.state.browsers.push(newBrowser(id, { name: 'saved' }));
			const items = [{ name: 'Büro 東京' }, { name: id }];
			const space = byName('={{ $json.name }}');

			expect(await engine.failure(remove(space), { items })).toMatch(
				/"staging" is not empty \(tools: 2, Agents: 1, files: 1, browsers: 1\).*'With Contents'/,
			);
			expect(api.writes).toEqual([]);
			expect(await engine.output(remove(space), { items: [items[0]] })).toMatchObject([
				{ deleted: true },
			]);
			expect(await engine.output(remove(byId(id), { withContents: true }))).toEqual([
				{ deleted: true, id },
			]);
			expect([api.state.agents, api.state.files]).toEqual([{}, {}]);
		},
	);

	test.concurrent('never takes the default Space', async () => {
		const { api, engine } = await setUp();
		for (const space of [byName('default'), byName('main'), byId(api.space())]) {
			expect(await engine.failure(remove(space, { withContents: true }))).toMatch(
				/default Space cannot/,
			);
		}
		const { error } = await engine.run(remove(byName(''))).catch((error) => ({ error }));
		expect([Boolean(error), api.writes]).toEqual([true, []]);
	});
});

test.concurrent(
	'an option Subaccount that was left empty deletes nothing of the organization',
	async () => {
		const { api, engine } = await setUp();
		const form = remove(byName('staging'), { options: { subaccount: byId('') } });
		expect(await engine.failure(form)).toMatch(/'Subaccount' is empty/);
		expect(api.writes).toEqual([]);
	},
);
