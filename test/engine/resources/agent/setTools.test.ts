import { rows } from '../../../support/toolRows';
import fc from 'fast-check';

import { until } from '../../../../harness/n8n/service';
import { byId, byName, fromItem, named } from '../../../../harness/parameters';
import type { Seen } from '../../../../harness/stand-in';
import { CONTINUE, FOR_MODEL, RETRY, setUp } from '../../../support/engine';
import { first, outage } from '../../../support/faults';

const SETTINGS = {
	model: 'maker/large',
	instructions: 'Be brief',
	memory: 'none',
	scope: { budgetUsd: 500, capabilities: ['browser.*'], maxConcurrentRuntimes: 1, spaces: [] },
};

const setTools = (tools, more = {}) => ({
	resource: 'agent',
	operation: 'setTools',
	agent: byName('helper'),
	tools,
	...more,
});
const ofItems = (more = {}) => setTools('={{ $json.name }}', more);
const items = (...names: unknown[]) => names.map((name) => ({ name }));
const isPromotion = ({ path }: Seen) => path.endsWith('/promote');

/** The tools t.a to t.d, and an Agent that has t.a. */
async function withAgent(settings = {}) {
	const { api, engine } = await setUp();
	const [a, b] = ['t.a', 't.b', 't.c', 't.d'].map((name) => api.seed(name));
	const all = { ...SETTINGS, requireApprovalForPromotion: false, tools: ['t.a'], ...settings };
	const helper = api.agents.create('helper', api.space(), all);
	const draft = (changes) => api.agents.addVersion(helper, { ...all, ...changes });
	const tools = ({ agent } = helper) =>
		agent.version.tools.map((id) => api.state.tools[id]?.tool.name ?? id).sort();
	return { api, engine, helper, draft, tools, a, b };
}

test.concurrent(
	'99 items make one version, which keeps the settings, in five requests',
	async () => {
		const { api, engine, helper, tools } = await withAgent();
		const many = named(99);
		for (const { name } of many) api.seed(name);
		const run = await engine.run(ofItems(), { items: many });

		expect(run.output).toEqual([
			{
				agent: helper.agent,
				action: 'promoted',
				tools: tools(),
				added: many.map(({ name }) => name).sort(),
				removed: [],
				changes: { tools: { from: ['t.a'], to: tools() } },
				dryRun: false,
			},
		]);
		expect(run.items[0].pairedItem).toEqual(many.map((_, item) => ({ item })));
		expect(helper.agent).toMatchObject({ promotedVersion: 2, latestVersion: 2, version: SETTINGS });
		expect(tools()).toHaveLength(100);
		expect(api.requests).toHaveLength(5);

		expect(await engine.output(ofItems(), { items: many })).toMatchObject([
			{ action: 'unchanged' },
		]);
		expect(await engine.failure(setTools(['t.b']))).toMatch(/would have 101 tools.*allows 100/);
		expect(api.writes).toHaveLength(2);
	},
);

test.concurrent('tools come as a selection, a list, JSON or text, by name or ID', async () => {
	const { engine, tools, b } = await withAgent();
	await engine.output(setTools(['human.request']));
	await engine.output(ofItems(), { items: items([b.id, 't.b'], ' t.c,\nt.a, ', '["t.d"]') });
	expect(tools()).toEqual(['human.request', 't.a', 't.b', 't.c', 't.d']);
});

test.concurrent('items take effect in order, and all that replace make one set', async () => {
	const { engine, tools } = await withAgent();
	const change = fc.record({
		action: fc.constantFrom('add', 'remove', 'replace'),
		name: fc.constantFrom('t.a', 't.b', 't.c', 'human.request'),
	});
	const property = fc.asyncProperty(fc.array(change, { minLength: 1 }), async (changes) => {
		const expected = new Set(tools());
		const firstReplace = changes.find(({ action }) => action === 'replace');
		for (const each of changes) {
			if (each === firstReplace) expected.clear();
			expected[each.action === 'remove' ? 'delete' : 'add'](each.name);
		}
		await engine.output(ofItems({ toolAction: '={{ $json.action }}', maxRemovals: 4 }), {
			items: changes,
		});
		expect(tools()).toEqual([...expected].sort());
	});
	await fc.assert(property, { seed: 1, numRuns: 25 });
});

test.concurrent('a version that lists a tool by name has that tool', async () => {
	const { engine, helper, tools, a } = await withAgent();
	helper.agent.version.tools = ['t.a'];
	expect(await engine.output(setTools([a.id]))).toMatchObject([{ action: 'unchanged' }]);
	await engine.output(setTools([a.id], { toolAction: 'remove' }));
	expect(tools()).toEqual([]);
});

test.concurrent('each Agent gets one version and one item, however it is named', async () => {
	const { api, engine, helper, tools } = await withAgent();
	const odd = api.agents.create('Büro/東京 #1?', api.space());
	const namesake = api.agents.create('helper', api.space('staging'));
	const output = await engine.output(ofItems({ agent: byId('={{ $json.agent }}') }), {
		items: [
			{ agent: odd.agent.name, name: 't.b' },
			{ agent: 'helper ', name: 't.c' },
			{ agent: helper.agent.id, name: 't.d' },
		],
	});
	expect(output.map(({ agent }) => agent)).toEqual([odd.agent, helper.agent]);
	expect([tools(odd), tools(), tools(namesake)]).toEqual([['t.b'], ['t.a', 't.c', 't.d'], []]);
	expect(helper.versions).toHaveLength(2);
});

test.concurrent.each([
	[ofItems(), items('t.b', 't.x'), /holds "t.x", and the Agent's Space has no such tool \[item 1/],
	[ofItems({ toolAction: 'remove' }), items('t.x'), /no such tool/],
	[ofItems({ toolAction: 'replace' }), items('t.b'), /would lose t.a.*'Max Removals' allows 0/],
	[
		ofItems({ toolAction: 'replace' }),
		items('t.b', undefined),
		/IDs' has an expression that gives no value.*\[item 1/,
	],
	[ofItems({ toolAction: 'replace' }), items([]), /'Tool Names or IDs' is empty/],
	[setTools('=t.b, {{ $json.nme }}', { toolAction: 'replace' }), [{}], /gives no value/],
	[ofItems(), items(named(5000).map(({ name }) => name)), /holds 5000 tools/],
	[
		ofItems({ agent: byName('={{ $json.agnt }}') }),
		items('t.b'),
		/'Agent' has an expression that gives no value/,
	],
	[ofItems({ agent: byName('={{ "" }}') }), items('t.b'), /'Agent' is blank/],
	[ofItems({ agent: byName('..') }), items('t.b'), /'Agent' is not an ID or name: ".."/],
	[ofItems({ agent: byName('helpr') }), items('t.b'), /no Agent named "helpr".*'Agent'/],
	[
		ofItems({ promote: '={{ $itemIndex === 0 }}' }),
		items('t.b', 't.c'),
		/different values for 'Promote'/,
	],
])('case %# is refused before anything is written', async (parameters, input, expected) => {
	const { api, engine } = await withAgent();
	expect(await engine.failure(parameters, { items: input })).toMatch(expected);
	expect(api.writes).toEqual([]);
});

test.concurrent('when the node goes on after errors, Replace All needs every item', async () => {
	const { engine, tools } = await withAgent();
	const options = { items: items('t.b', 't.x'), node: CONTINUE };
	const [{ error }] = await engine.output(ofItems({ toolAction: 'replace' }), options);
	expect(error).toMatch(/^Item 1 failed, and the Agent "helper" would lose/);
	expect(tools()).toEqual(['t.a']);

	expect(await engine.output(ofItems(), options)).toMatchObject([
		{ action: 'promoted' },
		{ error: expect.stringContaining('"t.x"') },
	]);
});

test.concurrent.each([true, false])(
	'a tool that was deleted is taken out: by ID %s',
	async (byItsId) => {
		const { api, engine, tools, a } = await withAgent();
		api.tools.delete(api.state.tools[a.id]);
		const form = byItsId ? setTools([a.id], { toolAction: 'remove' }) : setTools(['t.c']);
		expect(await engine.output(form)).toMatchObject([{ removed: [a.id] }]);
		expect(tools()).toEqual(byItsId ? [] : ['t.c']);
	},
);

test.concurrent(
	"Sync's output adds its tools and removes its deletions, and its dry run makes a dry run",
	async () => {
		const { api, engine, tools } = await withAgent({ tools: ['t.a', 'human.request'] });
		const table = [...rows('t.b', 't.new'), { name: 't.a', Delete: 'yes' }];
		const sync = async (dryRun: boolean) => ({
			items: await engine.output(fromItem('sync', { dryRun, options: { toolsInUse: 'ignore' } }), {
				items: table,
			}),
		});
		const plan = await sync(true);
		const change = { action: 'promoted', added: ['t.b', 't.new'], removed: ['t.a'] };
		expect(await engine.output(ofItems(), plan)).toMatchObject([{ ...change, dryRun: true }]);
		expect(await engine.output(ofItems({ toolAction: 'replace' }), plan)).toMatchObject([
			{ blocked: expect.stringMatching(/would lose human.request\./) },
		]);
		expect(api.writes).toEqual([]);

		await engine.output(ofItems(), await sync(false));
		expect(tools()).toEqual(['human.request', 't.b', 't.new']);
	},
);

describe('Replace All', () => {
	const replace = (tools, maxRemovals?) => setTools(tools, { toolAction: 'replace', maxRemovals });

	test.concurrent('with a picked list has no limit', async () => {
		const { engine, tools } = await withAgent({ tools: ['t.a', 't.b'] });
		await engine.output(replace(['t.c']));
		expect(tools()).toEqual(['t.c']);
	});

	test.concurrent('takes nothing beside an item whose Agent is blank', async () => {
		const { engine, tools } = await withAgent();
		const form = { ...replace('={{ $json.name }}', 5), agent: byName('={{ $json.agent }}') };
		const given = [
			{ agent: 'helper', name: 't.b' },
			{ agent: '', name: 't.a' },
		];
		await engine.output(form, { items: given, node: CONTINUE });
		expect(tools()).toEqual(['t.a']);
	});

	test.concurrent('counts what all runs of the node take from an Agent', async () => {
		const { engine, tools } = await withAgent();
		const form = replace("={{ ['t.b', 't.c'][$runIndex] }}", 1);
		expect(await engine.failure(form, { rounds: 2 })).toMatch(/lose t.b\. That makes 2/);
		expect(tools()).toEqual(['t.b']);
	});

	test.concurrent('takes in a retry only what its first try planned', async () => {
		const { api, engine, helper, draft, tools } = await withAgent();
		const form = replace("={{ 't.b' }}", 5);
		api.intercept = first([{ status: 403 }]);
		const { saved: retryOf } = await engine.run(form);
		draft({ tools: ['t.a', 't.c'] });
		api.agents.promote(helper, 2);
		expect(await engine.failure(form, { retryOf })).toMatch(/"t.c" is not as .* first planned/);
		expect(tools()).toEqual(['t.a', 't.c']);
	});
});

test.concurrent.each(['', null, []])('Add with %j for one item changes nothing', async (name) => {
	const { engine } = await withAgent();
	expect(await engine.output(ofItems(), { items: items(name) })).toMatchObject([
		{ action: 'unchanged' },
	]);
});

describe('a draft', () => {
	test.concurrent('is made once, and later promoted as it is', async () => {
		const { engine, helper, tools } = await withAgent();
		expect(await engine.output(setTools(['t.b'], { promote: false }), { rounds: 2 })).toMatchObject(
			[{ action: 'drafted', agent: { promotedVersion: 1, latestVersion: 2 } }],
		);
		expect(await engine.output(setTools(['t.b']))).toMatchObject([{ action: 'promoted' }]);
		expect([tools(), helper.versions.length]).toEqual([['t.a', 't.b'], 2]);
	});

	test.concurrent('that holds only a part of the change does not stand in the way', async () => {
		const { engine, draft, tools } = await withAgent();
		draft({ tools: ['t.a', 't.b'] });
		await engine.output(setTools(['t.b', 't.c']));
		expect(tools()).toEqual(['t.a', 't.b', 't.c']);
	});

	test.concurrent.each([
		[{ instructions: 'Spend freely', tools: ['t.a', 't.b'] }, /also changes instructions/],
		[{ scope: { ...SETTINGS.scope, budgetUsd: null } }, /also changes scope/],
		[{ tools: ['t.a', 't.b', 'stagehand.act'] }, /also changes the tool stagehand.act/],
		[{ tools: ['t.b'] }, /also changes the tool t.a/],
	])('with %j is neither promoted nor buried', async (changes, expected) => {
		const { api, engine, draft } = await withAgent();
		draft(changes);
		for (const promote of [true, false]) {
			const failure = await engine.failure(setTools(['t.b'], { promote }));
			expect(failure).toContain('has a draft, version 2');
			expect(failure).toMatch(expected);
		}
		expect(await engine.output(setTools(['t.a']))).toMatchObject([{ action: 'unchanged' }]);
		expect(api.writes).toEqual([]);
	});

	test.concurrent('that needs approval fails by its number, and is not made twice', async () => {
		const { engine, helper } = await withAgent({ requireApprovalForPromotion: true });
		for (const node of [{}, RETRY]) {
			expect(await engine.failure(setTools(['t.b']), { node })).toMatch(
				/in a draft, version 2, which needs approval/,
			);
		}
		const approving = setTools(['t.b'], { options: { approve: true } });
		const [{ error }] = await engine.output(approving, { node: FOR_MODEL });
		expect(error).toMatch(/AI agent cannot approve/);
		expect(helper.agent).toMatchObject({ promotedVersion: 1, latestVersion: 2 });

		await engine.output(approving);
		expect(helper.agent).toMatchObject({ promotedVersion: 2, latestVersion: 2 });
	});

	test.concurrent('that the key may not approve stays one', async () => {
		const { api, engine } = await withAgent({ requireApprovalForPromotion: true });
		api.agents.keyMayApprove = false;
		expect(await engine.failure(setTools(['t.b'], { options: { approve: true } }))).toMatch(
			/version 2, which this key may not approve/,
		);
	});

	test.concurrent('is judged by its number, whatever the order of the list', async () => {
		const { api, engine, helper, draft } = await withAgent();
		draft({ tools: ['t.a', 't.b'] });
		api.agents.promote(helper, 1);
		draft({ instructions: 'Spend freely' });
		const text = JSON.stringify({ data: helper.versions, nextCursor: null });
		api.intercept = ({ path }) => (path.endsWith('/versions') ? { status: 200, text } : undefined);
		expect(await engine.failure(setTools(['t.b']))).toMatch(
			/version 3, that also changes instructions/,
		);
	});

	test.concurrent('is left behind by Replace Draft', async () => {
		const { engine, helper, draft, tools } = await withAgent();
		await engine.output(setTools(['t.b'], { promote: false }));
		draft({ tools: ['t.a', 't.c'], model: 'maker/small' });
		expect(await engine.failure(setTools(['t.c']))).toMatch(/'Replace Draft'/);
		await engine.output(setTools(['t.c'], { options: { replaceDraft: true } }));
		expect([tools(), helper.agent.version.model]).toEqual([['t.a', 't.c'], 'maker/large']);
	});

	test.concurrent('that another run is about to promote is waited for', async () => {
		const { api, engine, tools } = await withAgent();
		let second;
		api.intercept = async (request) => {
			if (!isPromotion(request) || second) return;
			const before = api.requests.length;
			second = engine.output(setTools(['t.c']));
			await until('its check', () =>
				api.requests.slice(before).some(({ path, status }) => status && path.endsWith('/versions')),
			);
		};
		await engine.output(setTools(['t.b']));
		await second;
		expect(tools()).toEqual(['t.a', 't.b', 't.c']);
	});

	test.concurrent('that someone makes at the same moment is not overruled by a retry', async () => {
		const { api, engine, helper, draft } = await withAgent();
		api.intercept = ({ method }) => void (method === 'PATCH' && draft({ model: 'maker/small' }));
		expect(await engine.failure(setTools(['t.b']))).toMatch(/same moment, so version 3 was not/);
		expect(await engine.failure(setTools(['t.b']))).toMatch(/version 2, that also changes model/);
		expect(helper.agent).toMatchObject({ promotedVersion: 1, latestVersion: 3 });
	});
});

test.concurrent('executions that run side by side all get their tools in', async () => {
	const { api, engine, tools } = await withAgent();
	api.latencyMs = 20;
	await Promise.all(['t.b', 't.c', 't.d'].map((name) => engine.output(setTools([name]))));
	expect(tools()).toEqual(['t.a', 't.b', 't.c', 't.d']);
});

test.concurrent.each([
	['update', ({ method }: Seen) => method === 'PATCH'],
	['promotion', isPromotion],
])('lost replies to the %s add no second version', async (_name, matches) => {
	const { api, engine, helper } = await withAgent();
	api.intercept = first(outage('lose'), matches);
	expect(await engine.output(setTools(['t.b']), { node: RETRY })).toMatchObject([
		{ action: 'promoted', agent: { promotedVersion: 2 } },
	]);
	expect(helper.versions).toHaveLength(2);
});

test.concurrent('a retry of the execution does not undo what someone did since', async () => {
	const { api, engine, helper, draft, tools } = await withAgent();
	api.agents.create('second', api.space());
	api.intercept = first([undefined, { status: 403 }], isPromotion);
	const parameters = setTools(['t.b'], {
		agent: byName('={{ $json.name }}'),
		options: { concurrency: 1 },
	});
	const { saved, error } = await engine.run(parameters, { items: items('helper', 'second') });
	expect(error.description).toMatch(/in a draft, version 2.*Items done: 0 /);

	draft({ tools: [] });
	api.agents.promote(helper, 3);
	expect(await engine.output(parameters, { retryOf: saved })).toMatchObject(
		Array(2).fill({ action: 'promoted' }),
	);
	expect(tools()).toEqual([]);
});

test.concurrent("Get Many and the pickers show the Space's own, and a model less", async () => {
	const { api, engine, helper, a } = await withAgent();
	for (const { name } of named(250)) api.agents.create(name, api.space('staging'));
	const getAll = { resource: 'agent', operation: 'getAll' };
	const staging = { ...getAll, space: byName('staging') };

	expect(await engine.output(getAll)).toEqual([{ agent: helper.agent }]);
	expect(await engine.output({ ...staging, returnAll: true })).toHaveLength(250);
	expect(await engine.output(staging)).toHaveLength(50);
	expect(await engine.output(getAll, { node: FOR_MODEL })).toEqual([
		{ agent: { id: helper.agent.id, name: 'helper', model: 'maker/large', tools: [a.id] } },
	]);
	expect((await engine.load('searchAgents', staging, 'N0')).results).toMatchObject([
		{ name: 'tool.n0' },
	]);
	expect(await engine.load('getTools', setTools([]))).toEqual(
		expect.arrayContaining([
			{ name: 't.a', value: 't.a' },
			{ name: 'human.request (built-in)', value: 'human.request' },
		]),
	);
});
