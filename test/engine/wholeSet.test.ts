import { byName, fromItem, HOOK_URL } from '../../harness/parameters';
import { ERROR_OUTPUT, setUp } from '../support/engine';

const rows = (...names: string[]) => names.map((name) => ({ name: `crm.${name}`, url: HOOK_URL }));
const source = (outputs: object[][], more = {}) => ({
	type: 'source',
	parameters: { outputs, ...more },
});
const passOn = { type: 'passOn', parameters: {} };

const sync = fromItem('sync', { dryRun: false, deleteMissing: true });
const replaceAll = {
	...{ resource: 'agent', operation: 'setTools', agent: byName('helper') },
	...{ toolAction: 'replace', tools: '={{ $json.name }}' },
};

/** The tools crm.a to crm.c, and an Agent that has crm.c. */
async function withTools() {
	const { api, engine } = await setUp();
	for (const { name } of rows('a', 'b', 'c'))
		api.seed(name, { inputSchema: { type: 'object', properties: {} } });
	const { agent } = api.agents.create('helper', api.space(), { tools: ['crm.c'] });
	return { api, engine, agent };
}

const afterRows = (Rows: object, more = {}) => ({
	canvas: { nodes: { Rows }, links: ['Start>Rows', 'Rows>BCTRL'] },
	...more,
});

const PARTS: Array<[string, object, RegExp]> = [
	[
		'Execute Once',
		afterRows(source([rows('a', 'b')]), { node: { executeOnce: true } }),
		/"BCTRL" takes only its first item.*'Execute Once'/,
	],
	[
		'a limit that was reached',
		afterRows(source([rows('a', 'b')], { returnAll: false, limit: 2 })),
		/"Rows" has reached its limit of 2 items.*'Return All'/,
	],
	[
		'a limit of one',
		afterRows(source([rows('a')], { returnAll: false, limit: '={{ 1 }}' })),
		/limit of 1 items/,
	],
	[
		'an error output',
		afterRows(source([rows('a'), [{ name: 'crm.c', error: 'No' }]])),
		/"Rows" failed for an item.*'On Error'/,
	],
	[
		'a loop',
		{
			canvas: {
				nodes: { Loop: source([rows('a')]) },
				links: ['Start>Loop', 'Loop>BCTRL', 'BCTRL:1>Loop'],
			},
		},
		/inside a loop, at "Loop"/,
	],
	[
		'two branches',
		{
			canvas: {
				nodes: { A: source([rows('a')]), B: source([rows('b')]) },
				links: ['Start>A', 'Start>B', 'A>BCTRL', 'B>BCTRL'],
			},
		},
		/more than one run, through "[AB]".*Merge/,
	],
];

PARTS.push(
	[
		'both sides of an If',
		{
			canvas: {
				nodes: { If: source([rows('a'), rows('b')]) },
				links: ['Start>If', 'If>BCTRL', 'If:1>BCTRL'],
			},
		},
		/more than one run.*Merge/,
	],
	[
		'a limit on a branch that is read by name',
		{
			canvas: {
				nodes: {
					Table: source([rows('a', 'b')], { returnAll: false, limit: 2 }),
					Code: { ...source([rows('a', 'b')], { note: "$('Table').all()" }), position: [0, 99] },
				},
				links: ['Start>Table', 'Start>Code', 'Code>BCTRL'],
			},
		},
		/"Table" has reached its limit/,
	],
);

const WHOLE: Array<[string, object]> = [
	['a limit that was not reached', afterRows(source([rows('a', 'b')], { returnAll: false }))],
	[
		'Execute Once on a single item',
		afterRows(source([rows('a')]), { node: { executeOnce: true } }),
	],
	[
		'two triggers that feed one reader',
		{
			canvas: {
				nodes: { Night: passOn, Rows: source([rows('a')]) },
				links: ['Start>Rows', 'Night>Rows', 'Rows>BCTRL'],
			},
		},
	],
	[
		'the two sides of an If',
		{
			canvas: {
				nodes: { If: source([[{ side: 1 }], []]), A: source([rows('a')]), B: source([rows('b')]) },
				links: ['Start>If', 'If>A', 'If:1>B', 'A>BCTRL', 'B>BCTRL'],
			},
		},
	],
	[
		'one row of settings that picks the table',
		{
			canvas: {
				nodes: {
					Pick: source([[{ table: 1 }]], { returnAll: false, limit: 1 }),
					Rows: source([rows('a', 'b')]),
				},
				links: ['Start>Pick', 'Pick>Rows', 'Rows>BCTRL'],
			},
		},
	],
];

describe.each([
	['Delete Missing Tools', { ...sync, options: { toolsInUse: 'release' } }],
	['Replace All', replaceAll],
])('%s', (_name, form) => {
	test.concurrent.each(PARTS)('is refused after %s', async (_cause, options, message) => {
		const { api, engine } = await withTools();
		expect(await engine.failure(form, options)).toMatch(message);
		expect(api.writes).toEqual([]);
	});

	test.concurrent.each(WHOLE)('goes through after %s', async (_cause, options) => {
		const { api, engine, agent } = await withTools();
		const [{ tool }] = api.stored('crm.c');
		await engine.output(form, options);
		expect(agent.version.tools).not.toContain(tool.id);
	});
});

test.concurrent('a dry run of a part shows its whole plan, as blocked', async () => {
	const { engine } = await withTools();
	const { output, hints } = await engine.run({ ...sync, dryRun: true }, PARTS[1][1]);
	expect(output.map(({ action }) => action)).toEqual(['unchanged', 'unchanged', 'deleted']);
	expect([output[2].blocked, hints[1]]).toEqual(
		Array(2).fill(expect.stringMatching(/reached its limit/)),
	);
});

test.concurrent('one row for each of two namespaces, after a limit of one, is a part', async () => {
	const { engine } = await withTools();
	const Each = source([['crm', 'hr'].map((group) => ({ name: 'a', url: HOOK_URL, group }))]);
	const nodes = { Rows: source([rows('a')], { returnAll: false, limit: 1 }), Each };
	const canvas = { nodes, links: ['Start>Rows', 'Rows>Each', 'Each>BCTRL'] };
	const form = { ...sync, namespace: '={{ $json.group }}', options: { ignoreFields: 'group' } };
	expect(await engine.failure(form, { canvas })).toMatch(/"Rows" has reached its limit of 1/);
});

test.concurrent('the last of two runs is a part too, as Execute step gives it', async () => {
	const { api, engine } = await withTools();
	const nodes = { If: source([rows('a'), rows('b')]), Both: passOn };
	const canvas = { nodes, links: ['Start>If', 'If>Both', 'If:1>Both', 'Both>BCTRL'] };
	const { output } = await engine.run(sync, { canvas, node: { onError: 'continueRegularOutput' } });
	expect(output).toMatchObject([{ error: expect.stringMatching(/through "Both"/) }]);
	expect(api.writes).toEqual([]);
});

test.concurrent('a retry after the limit was lifted still has only the part', async () => {
	const { api, engine } = await withTools();
	const { saved } = await engine.run(sync, PARTS[1][1]);
	const mended = afterRows(source([rows('a', 'b')]), { retryOf: saved });
	expect(await engine.failure(sync, mended)).toMatch(/A retry has the items.*new execution/);
	expect(api.writes).toEqual([]);
});

test.concurrent.each([
	[{ namespace: "={{ $json.group ?? '' }}" }, /'Namespace' is empty/],
	[{ namespace: "=crm.{{ $json.group ?? '' }}" }, /'Namespace' is empty or cut short/],
	[
		{ definition: '={{ JSON.stringify({ ...$json, description: $json.Name }) }}' },
		/no field "Name"/,
	],
	[{ ...replaceAll, space: byName("={{ '' }}") }, /'Space' is empty/],
	[{ space: byName("={{ '' }}") }, /'Space' is empty/],
	[{ namespace: '={{ $json.group }}' }, /no value[^?]*$/],
	[
		{ definition: '={{ { name: $json.name, url: $json.url, description: $json.about } }}' },
		/no value for "description"/,
	],
])('nothing is written with %j', async (fields, message) => {
	const { api, engine } = await withTools();
	expect(await engine.failure({ ...sync, ...fields }, { items: rows('a') })).toMatch(message);
	expect(api.writes).toEqual([]);
});

test.concurrent('an empty item in place of one source deletes nothing', async () => {
	const { api, engine } = await withTools();
	const nodes = { Empty: source([[{}]]), Merged: source([[{}, ...rows('a')]]) };
	const canvas = { nodes, links: ['Start>Empty', 'Empty>Merged', 'Merged>BCTRL'] };
	expect(await engine.failure(sync, { canvas })).toMatch(/"Empty" gave only an empty item/);
	expect(api.writes).toEqual([]);
});

test.concurrent.each([
	[['crm', 'crm'], /inside a loop/],
	[['crm', 'shop'], /^$/],
])('a loop over %j, with a Namespace for each round', async (namespaces, message) => {
	const { engine } = await withTools();
	const items = namespaces.map((group) => ({ group }));
	const Loop = source([rows('a', 'b', 'c').map((row) => ({ ...row, group: 'crm' }))]);
	const canvas = { nodes: { Loop }, links: ['Start>Loop', 'Loop>BCTRL', 'BCTRL:1>Loop'] };
	const form = { ...sync, namespace: '={{ $json.group }}', options: { ignoreFields: 'group' } };
	expect((await engine.run(form, { items, canvas })).error?.message ?? '').toMatch(message);
});

test.concurrent('a typed list replaces the tools wherever the node stands', async () => {
	const { engine } = await withTools();
	const output = await engine.output({ ...replaceAll, tools: ['crm.a'] }, PARTS[0][1]);
	expect(output).toMatchObject([{ tools: ['crm.a'], removed: ['crm.c'] }]);
});

test.concurrent('a second run with other tools replaces nothing', async () => {
	const { engine, agent } = await withTools();
	const tools = "={{ ['crm.a', 'crm.b'][$runIndex] }}";
	expect(
		await engine.failure({ ...replaceAll, tools, agent: byName("={{ 'helper' }}") }, { rounds: 2 }),
	).toMatch(/has run before/);
	expect(agent.promotedVersion).toBe(2);
});

test.concurrent("a row in Sync's error output keeps Replace All from taking its tool", async () => {
	const { engine, agent } = await withTools();
	const Sync = { parameters: fromItem('sync', { dryRun: false }), ...ERROR_OUTPUT };
	const canvas = { nodes: { Sync }, links: ['Start>Sync', 'Sync>BCTRL'] };
	const items = [...rows('a'), { name: 'crm.c', url: 'nowhere' }];
	expect(await engine.failure(replaceAll, { items, canvas })).toMatch(/"Sync" failed for an item/);
	expect(agent.promotedVersion).toBe(1);
});
