import fc from 'fast-check';

import { byId, byName, fromItem, HOOK_URL, named, TURN_ID } from '../../../../harness/parameters';
import type { Json } from '../../../../harness/stand-in/state';
import { CONTINUE, ERROR_OUTPUT, RETRY } from '../../../support/engine';
import { first } from '../../../support/faults';
import { namesIn, planOf, rows, withTools } from '../../../support/toolRows';

const CODE = { implementation: { type: 'code', source: '// kept' } };
const TEN = named(10, 'crm').map(({ name }) => name);

const sync = (more = {}) => fromItem('sync', { dryRun: false, ...more });
const allowing = (maxDeletions: number, more = {}) =>
	sync({ deleteMissing: true, maxDeletions, ...more });
const source = (...outputs: object[][]) => ({ type: 'source', parameters: { outputs } });

describe('the column Delete', () => {
	test.concurrent.each(['yes', ' TRUE ', true, 1])(
		'deletes on %j, with only the name, and gives the row',
		async (cell) => {
			const { api, engine } = await withTools('crm.a', 'crm.b');
			const [exported] = await engine.output({ operation: 'export' });
			api.seed('crm.code', CODE);
			const items = [
				{ Name: 'a', URL: 'broken', Notes: 'old', Delete: cell },
				{ Name: 'code', Delete: cell },
			];
			const form = sync({ namespace: 'crm' });
			expect(await engine.output(form, { items })).toMatchObject([
				{ action: 'deleted', row: exported, summary: expect.stringMatching(/^Delete crm.a/) },
				{ action: 'deleted', name: 'crm.code' },
			]);
			expect(namesIn(api)).toEqual(['crm.b']);
			expect(planOf(await engine.output(form, { items }))).toEqual([
				'unchanged crm.a',
				'unchanged crm.code',
			]);
		},
	);

	test.concurrent('keeps a tool on no, and leaves a row with only that blank', async () => {
		const { engine } = await withTools('crm.a');
		const items = [false, 'FALSE', 'No', '', null].flatMap((cell) => [
			{ ...rows('crm.a')[0], Delete: cell },
			{ name: '', Delete: cell },
		]);
		const kept = ['unchanged crm.a'];
		expect(planOf(await engine.output(sync(), { items }))).toEqual(kept);
		expect(planOf(await engine.output(fromItem('upsert'), { items: [items[0]] }))).toEqual(kept);
	});

	test.concurrent.each<[object, object[], RegExp]>([
		[sync(), [{ name: 'crm.a', Delete: 'maybe' }], /'Delete' must be true or false/],
		[
			sync(),
			[{ name: 'crm.a', Delete: 'yes' }, ...rows('crm.a')],
			/different values, in items 0, 1/,
		],
		[sync(), [{ name: 'human.request', Delete: 'yes' }], /built in/],
		[sync(), [{ name: 'crm.held', Delete: 'yes' }], /while this Agent has it/],
		[fromItem('upsert'), [{ name: 'crm.a', Delete: 'yes' }], /only Sync does/],
	])('is refused: %#', async (form, items, message) => {
		const { api, engine } = await withTools('crm.a', 'crm.held');
		api.agents.create('helper', api.space(), { tools: ['crm.held'] });
		expect(await engine.failure(form, { items })).toMatch(message);
		expect(api.writes).toEqual([]);
	});

	test.concurrent('lets Set Tools follow, also once the tool is gone', async () => {
		const { api, engine } = await withTools('crm.a', 'crm.b');
		api.agents.create('helper', api.space(), { tools: ['crm.a'] });
		const give = { resource: 'agent', agent: byName('helper'), tools: '={{ $json.name }}' };
		const table = [{ name: 'crm.a', Delete: 'yes' }, ...rows('crm.b')];
		for (const action of ['promoted', 'unchanged']) {
			const items = await engine.output(sync({ options: { toolsInUse: 'release' } }), {
				items: table,
			});
			expect(await engine.output(give, { items })).toMatchObject([{ action, tools: ['crm.b'] }]);
		}
	});
});

describe('a tool without a row', () => {
	test.concurrent('stays by default, and a hint names it', async () => {
		const { api, engine } = await withTools(...TEN);
		const { hints } = await engine.run(sync(), { items: rows(...TEN.slice(1)) });
		expect([hints, api.writes]).toEqual([[expect.stringMatching(/no row.*: crm.n0$/)], []]);
	});

	test.concurrent.each<[string, object, number, RegExp]>([
		['without an allowance', sync({ deleteMissing: true }), 1, /crm.n0\. .*allows 0/],
		['past the allowance', allowing(2), 3, /crm.n0, crm.n1, crm.n2\. That makes 3.*allows 2/],
		['at half of the set', allowing(100), 5, /5 of 10 tools, which is half or more/],
	])('is not deleted %s, and the safe ways come first', async (_name, form, dropped, message) => {
		const { api, engine } = await withTools(...TEN);
		const items = rows('crm.new', ...TEN.slice(dropped));
		const failure = await engine.failure(form, { items });
		expect(failure).toMatch(message);
		expect(failure).toMatch(/\[item 0\] If rows are missing.*column Delete.*'Approved Plan ID'/);
		expect(api.writes).toEqual([]);

		const plan = await engine.output({ ...form, dryRun: true }, { items });
		expect(plan.at(-1)).toMatchObject({
			blocked: expect.stringMatching(message),
			summary: expect.not.stringContaining('BLOCKED'),
		});
		await engine.output({ ...form, options: { approvedPlan: plan[0].planId } }, { items });
		expect(namesIn(api)).toEqual(items.map(({ name }) => name).sort());
	});

	test.concurrent.each([
		CODE,
		{ implementation: { type: 'workflow', sourceTurnId: TURN_ID } },
		{ inputSchema: { $ref: '#/nowhere' } },
	])('that could not be made again is not deleted under any allowance: %j', async (fields) => {
		const { api, engine } = await withTools(...TEN);
		api.seed('crm.odd', fields);
		expect(await engine.failure(allowing(100), { items: rows(...TEN) })).toMatch(
			/no row for crm.odd\. Such a tool could not be made again/,
		);
	});

	test.concurrent('counts for all sets, and for all runs of the node', async () => {
		const groups = ['a', 'b', 'c'];
		const all = groups.flatMap((group) => named(3, group).map(({ name }) => name));
		const { api, engine } = await withTools(...all);
		const table = (group) => rows('n0', 'n1').map((row) => ({ ...row, group }));
		const form = allowing(2, {
			namespace: '={{ $json.group }}',
			options: { ignoreFields: 'group' },
		});
		const refusal = /That makes 3 to delete in this execution/;
		expect(await engine.failure(form, { items: groups.flatMap(table) })).toMatch(refusal);
		expect(api.writes).toEqual([]);

		const nodes = Object.fromEntries(groups.map((group) => [group, source(table(group))]));
		const canvas = { nodes, links: groups.flatMap((each) => [`Start>${each}`, `${each}>BCTRL`]) };
		expect(await engine.failure(form, { canvas })).toMatch(refusal);
		expect(namesIn(api)).toHaveLength(7);
	});

	test.concurrent('a set that is refused by itself uses up none of the allowance', async () => {
		const all = ['a', 'b'].flatMap((group) => named(4, group).map(({ name }) => name));
		const { api, engine } = await withTools(...all);
		const table = (group, ...names) => rows(...names).map((row) => ({ ...row, group }));
		const items = [...table('a', 'n0'), ...table('b', 'n0', 'n1', 'n2')];
		const form = allowing(1, {
			namespace: '={{ $json.group }}',
			options: { ignoreFields: 'group' },
		});
		const output = await engine.output(form, { items, node: CONTINUE });
		expect(output[0].error).toMatch(/half or more/);
		expect(namesIn(api)).toEqual(all.slice(0, -1));
	});

	test.concurrent.each([{}, RETRY, CONTINUE])(
		'can be made again from the error of a run that failed part way: %j',
		async (node) => {
			const { api, engine } = await withTools(...TEN);
			const isDeletion = ({ method }) => method === 'DELETE';
			api.intercept = first([undefined, ...Array(3).fill({ status: 403 })], isDeletion);
			const form = allowing(2, { options: { concurrency: 1 } });
			const run = await engine.run(form, { items: rows(...TEN.slice(2)), node });
			const [gone] = TEN.filter((name) => !namesIn(api).includes(name));
			const shown = run.error?.description ?? JSON.stringify(run.output.map(({ row }) => row));
			expect(shown).toContain(`{"name":"${gone}","type":"webhook"`);
			if (!run.error) expect(run.items.at(-1).pairedItem).toEqual({ item: 0 });
		},
	);
});

describe('a tool is deleted only as the plan saw it', () => {
	const changes: Array<[string, (api) => unknown]> = [
		['rewritten', (api) => (api.stored('crm.n0')[0].tool.currentRevisionId = 'trev_other')],
		['given to an Agent', (api) => api.agents.create('late', api.space(), { tools: ['crm.n0'] })],
	];
	const items = rows('crm.new', ...TEN.slice(1));
	const options = { toolsInUse: 'release' };

	test.concurrent.each(changes)('not once it is %s during the run', async (_name, change) => {
		const { api, engine } = await withTools(...TEN);
		api.intercept = ({ method }) => void (method === 'POST' && change(api));
		expect(await engine.failure(allowing(1, { options }), { items })).toMatch(
			/Someone has changed "crm.n0"/,
		);
		expect(namesIn(api)).toContain('crm.n0');
	});

	test.concurrent.each(changes)('not in a retry once it is %s', async (_name, change) => {
		const { api, engine } = await withTools(...TEN);
		api.agents.create('early', api.space(), { tools: ['crm.n0'] });
		const [{ planId }] = await engine.output(allowing(0, { dryRun: true, options }), { items });
		const form = allowing(0, { options: { ...options, approvedPlan: planId } });
		api.intercept = first([{ status: 403 }], ({ method }) => method === 'DELETE');
		const { saved: retryOf } = await engine.run(form, { items });
		change(api);
		expect(await engine.failure(form, { retryOf })).toMatch(/"crm.n0" is not as .* first planned/);
		expect(namesIn(api)).toContain('crm.n0');
	});

	test.concurrent.each(['GET', 'POST'])(
		"not by Monday's retry after Tuesday has added it, if Monday failed at a %s",
		async (failing) => {
			const { api, engine } = await withTools(...TEN);
			api.intercept = first([{ status: 403 }], ({ method }) => method === failing);
			const { saved: retryOf } = await engine.run(allowing(5), { items: rows('crm.new', ...TEN) });
			api.seed('crm.tuesday');
			expect(await engine.failure(allowing(5), { retryOf })).toMatch(/"crm.tuesday" is not as/);
			expect(namesIn(api)).toContain('crm.tuesday');
		},
	);
});

test.concurrent('a tool that only a draft has is in use', async () => {
	const { api, engine } = await withTools('crm.a');
	const helper = api.agents.create('helper', api.space());
	api.agents.addVersion(helper, { tools: ['crm.a'], requireApprovalForPromotion: false });
	const remove = (options) => ({ operation: 'delete', tool: byName('crm.a'), options });
	expect(await engine.failure(remove({}))).toMatch(/"helper" \(in a draft\)/);
	expect(await engine.failure(remove({ toolsInUse: 'release' }))).toMatch(/'Replace Draft'/);
	expect(api.writes).toEqual([]);

	expect(await engine.output(remove({ toolsInUse: 'release', replaceDraft: true }))).toMatchObject([
		{ usedBy: ['helper'] },
	]);
	expect(helper.agent).toMatchObject({ promotedVersion: 3, latestVersion: 3 });
});

test.concurrent('a blank Signing Secret keeps the secret, and "(none)" removes it', async () => {
	const { api, engine } = await withTools();
	const withSecret = async (cell) => {
		await engine.output(sync(), { items: [{ ...rows('crm.a')[0], 'Signing Secret': cell }] });
		return api.stored('crm.a')[0].tool.implementation.authSecret;
	};
	const secrets: Json[] = [];
	for (const cell of ['webhooks/crm', null, '', '(none)']) secrets.push(await withSecret(cell));
	expect(secrets).toEqual([...Array(3).fill('secret:webhooks/crm#value'), null]);
});

test.concurrent("a row with a URL and a code tool's name says what would be lost", async () => {
	const { api, engine } = await withTools();
	api.seed('crm.a', CODE);
	expect(await engine.failure(sync(), { items: rows('crm.a') })).toMatch(
		/loses any source or turn for good/,
	);
});

test.concurrent('what other nodes do or give is no obstacle', async () => {
	const fifty = named(50, 'crm').map(({ name }) => name);
	const { api, engine } = await withTools('crm.old', ...fifty);
	const Rows = source(rows(...fifty).map((row) => ({ ...row, error: 'a column' })));
	const canvas = {
		nodes: {
			Failing: { parameters: { operation: 'get', tool: byName('no.such') }, ...CONTINUE },
			Rows,
		},
		links: ['Start>Failing', 'Failing>Rows', 'Rows>BCTRL'],
	};
	await engine.output(allowing(1, { options: { ignoreFields: 'error' } }), { canvas });
	expect(namesIn(api)).toEqual(fifty.toSorted());
});

test('however a table is cut, dropped from or retried, nothing goes by default, and nothing for good', async () => {
	const { api, engine } = await withTools();
	const exported = async () => await engine.output({ operation: 'export' });
	const NAMES = ['a', 'b'].flatMap((group) => named(5, group).map(({ name }) => name));
	const execution = fc.record({
		/** The run of the node that each row goes to. Past 2, it is dropped. */
		runOfRow: fc.array(fc.constantFrom(0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3), {
			minLength: 10,
			maxLength: 10,
		}),
		failsAtRequest: fc.option(fc.nat(12), { freq: 2 }),
		retriesOldest: fc.boolean(),
		addsTool: fc.boolean(),
	});
	const scenario = fc.record({
		isCode: fc.array(fc.constantFrom(false, false, false, false, true), {
			minLength: 10,
			maxLength: 10,
		}),
		allowance: fc.constantFrom(undefined, 1, 3, 100),
		hasNamespaces: fc.boolean(),
		node: fc.constantFrom({}, CONTINUE, ERROR_OUTPUT, RETRY),
		executions: fc.array(execution, { minLength: 1, maxLength: 3 }),
	});
	let deletions = 0;

	const property = fc.asyncProperty(scenario, async (given) => {
		const { isCode, allowance, hasNamespaces, node, executions } = given;
		for (const stored of Object.values(api.state.tools)) api.tools.delete(stored);
		for (const [at, name] of NAMES.entries()) {
			const implementation = {
				type: 'webhook',
				url: `${HOOK_URL}/${at}`,
				authSecret: 'secret:a#value',
			};
			api.seed(name, isCode[at] ? CODE : { description: `=${at}`, implementation });
		}
		const table = await exported();
		const form = sync({
			deleteMissing: true,
			...(allowance && { maxDeletions: allowance }),
			...(hasNamespaces && { namespace: '={{ $json.name[0] }}' }),
		});
		const failed: Json[] = [];

		for (const [
			day,
			{ runOfRow, failsAtRequest, retriesOldest, addsTool },
		] of executions.entries()) {
			if (addsTool) api.seed(`a.day${day}`, day % 2 ? CODE : {});
			const before = await exported();
			const parts = [0, 1, 2].map((run) => table.filter((_row, at) => runOfRow[at] === run));
			const nodes = Object.fromEntries(parts.map((part, at) => [`Part${at}`, source(part)]));
			const links = Object.keys(nodes).flatMap((name) => [`Start>${name}`, `${name}>BCTRL`]);
			api.requests = [];
			api.intercept = () =>
				api.requests.length - 1 === failsAtRequest ? { status: 403 } : undefined;
			const retryOf = retriesOldest ? failed[0] : undefined;
			const { saved, error } = await engine.run(form, { canvas: { nodes, links }, node, retryOf });
			if (error) failed.push(saved);
			const deleted = api.writes.filter(
				({ method, status }) => method === 'DELETE' && status === 200,
			);
			api.intercept = () => {};
			deletions += deleted.length;
			expect(deleted.length).toBeLessThanOrEqual(allowance ?? 0);

			const outputs = (saved.resultData.runData.BCTRL ?? []).flatMap(
				({ data }) => data?.main ?? [],
			);
			const inError = [...(error?.description ?? '').matchAll(/again: (\{.*?"\})\./g)];
			const givenBack = [
				...outputs.flat().flatMap((item) => item?.json.row ?? []),
				...inError.map(([, row]) => JSON.parse(row)),
			].filter(({ name }) => !namesIn(api).includes(name));
			if (givenBack.length > 0) await engine.output(sync(), { items: givenBack });
			expect(await exported()).toEqual(before);
		}
	});
	await fc.assert(property, { seed: 29, numRuns: 120 });
	expect(deletions).toBeGreaterThan(20);
});

test.concurrent(
	'Get Many into Delete, with built-in tools, is refused before any write',
	async () => {
		const { api, engine } = await withTools('crm.a');
		const items = await engine.output({ operation: 'getAll', returnAll: true });
		const remove = { operation: 'delete', tool: byId('={{ $json.id }}') };
		expect([await engine.failure(remove, { items }), api.writes]).toEqual([
			expect.stringMatching(/is built in/),
			[],
		]);
	},
);

test.concurrent('a dry run shows that a bad row holds up the deletions of its set', async () => {
	const { engine } = await withTools('crm.a');
	const items = [
		{ name: 'crm.a', Delete: 'yes' },
		{ name: 'crm.b', url: 'nowhere' },
	];
	const [{ error }] = await engine.output(sync({ dryRun: true }), { items, node: CONTINUE });
	expect(error).toMatch(/as item 1 failed/);
});
