import { byId, named } from '../../../../harness/parameters';
import { RETRY, setUp } from '../../../support/engine';
import { first, outage } from '../../../support/faults';

const save = (name: string, options = {}) => ({
	resource: 'subaccount',
	operation: 'getOrCreate',
	name,
	options,
});
const archive = (id: string) => ({
	resource: 'subaccount',
	operation: 'archive',
	subaccount: byId(id),
});
const getAll = { resource: 'subaccount', operation: 'getAll', returnAll: true };

test.concurrent('300 are made, and then cost one list', async () => {
	const { api, engine } = await setUp();
	const form = save('={{ $json.name }}', { maxSpaces: 2 });
	const actions = async () =>
		new Set((await engine.output(form, { items: named(300) })).map(({ action }) => action));
	expect(await actions()).toEqual(new Set(['created']));
	api.requests = [];
	expect(await actions()).toEqual(new Set(['unchanged']));
	expect(api.requests.length).toBeLessThanOrEqual(3);
});

test.concurrent(
	'one with an external ID is renamed, and keeps the limits that are left empty',
	async () => {
		const { engine } = await setUp();
		const limits = { maxActiveRuns: '3', maxSpaces: 2, monthlyCreditLimit: '1,500.50' };
		const [{ subaccount }] = await engine.output(save('Initech', { externalId: 1003, ...limits }));
		expect(subaccount.limits).toEqual({
			maxActiveRuns: 3,
			maxSpaces: 2,
			monthlyCreditLimit: 1500.5,
		});

		const change = {
			externalId: '1003',
			maxSpaces: '(none)',
			maxActiveRuns: '',
			monthlyCreditLimit: 0,
		};
		expect(await engine.output(save('Initrode', change), { items: [{}, {}] })).toMatchObject(
			['updated', 'unchanged'].map((action) => ({
				action,
				subaccount: {
					id: subaccount.id,
					name: 'Initrode',
					limits: { maxActiveRuns: 3, maxSpaces: null, monthlyCreditLimit: 0 },
				},
			})),
		);
	},
);

test.concurrent('a retry reports an update whose reply was lost', async () => {
	const { api, engine } = await setUp();
	api.intercept = first(outage('lose'));
	expect(await engine.output(save('acme', { maxSpaces: 5 }), { node: RETRY })).toMatchObject([
		{ action: 'updated', subaccount: { limits: { maxSpaces: 5 } } },
	]);
});

test.concurrent(
	'a blank external ID, a limit of no Spaces and items that disagree write nothing',
	async () => {
		const { api, engine } = await setUp();
		const items = [
			{ id: '1', name: 'A' },
			{ id: '1', name: 'B' },
		];
		const form = save('={{ $json.name }}', { externalId: '={{ $json.id }}' });
		expect(await engine.failure(form, { items })).toMatch(
			/"1" has different values, in items 0, 1/,
		);
		expect(await engine.failure(form, { items: [{ id: '', name: 'A' }] })).toMatch(
			/'External ID' is blank/,
		);
		expect(await engine.failure(save('A', { maxSpaces: 0 }))).toMatch(/'Max Spaces'.*at least 1/);
		expect(api.writes).toEqual([]);
	},
);

test.concurrent(
	'an archived one is not listed, takes no work, and is not passed off as found',
	async () => {
		const { engine } = await setUp();
		await engine.output(archive('acme'));
		expect(await engine.output(archive('acme'))).toEqual([{ archived: false, id: 'acme' }]);
		expect(await engine.failure(archive('1003'))).toMatch(/No subaccount has the ID "1003"/);
		expect(await engine.output(getAll)).toMatchObject([{ subaccount: { id: 'globex' } }]);
		expect(await engine.failure(save('acme'))).toMatch(/"acme".*is archived.*may hold its name/);
		const inside = { operation: 'getAll', options: { subaccount: byId('acme') } };
		expect(await engine.failure(inside)).toContain('archived');
	},
);

test.concurrent("one customer's credential manages no subaccount", async () => {
	const { api, engine } = await setUp();
	for (const form of [getAll, save('New'), archive('globex')]) {
		expect(await engine.failure(form, { credential: { subaccountId: 'acme' } })).toMatch(
			/Only the organization/,
		);
	}
	expect(api.requests).toEqual([]);
});
