import { stringify } from 'flatted';

import { byId, byName, named, webhookForm } from '../../../../harness/parameters';
import { FOR_MODEL, RETRY, setUp } from '../../../support/engine';
import { first, outage } from '../../../support/faults';

const agent = byName('helper');
const form = (operation: string, more = {}) => ({ resource: 'agent', operation, agent, ...more });
const promote = (version: unknown, options = {}) => form('promote', { version, options });
const setTools = (tools: string[], options = {}) => form('setTools', { tools, options });
const upsert = (instructions: string, options = {}, more = {}) =>
	form('upsert', {
		name: 'helper',
		model: byId('stand-in/model'),
		instructions,
		requireApproval: false,
		options,
		...more,
	});

const KEYS = ['action', 'changes', 'tools', 'added', 'removed', 'agent', 'dryRun'];

/** Version 1 has no tool, 2 has t.a, and 3, which is promoted, has t.b and instructions. */
async function withVersions(settings = { requireApprovalForPromotion: false }) {
	const { api, engine } = await setUp();
	for (const name of ['t.a', 't.b', 't.c']) api.seed(name);
	const helper = api.agents.create('helper', api.space(), settings);
	api.agents.addVersion(helper, { ...settings, tools: ['t.a'] });
	api.agents.addVersion(helper, { ...settings, tools: ['t.b'], instructions: 'Third' });
	api.agents.promote(helper, 3);
	return { api, engine, helper };
}

test.concurrent('Get Versions gives the newest first, with tools by name', async () => {
	const { api, engine, helper } = await withVersions();
	api.agents.promote(helper, 2);
	expect(await engine.output(form('getVersions', { returnAll: true }))).toMatchObject([
		{ version: { version: 3, tools: ['t.b'] }, isPromoted: false },
		{ version: { version: 2, tools: ['t.a'] }, isPromoted: true },
		{ version: { version: 1, tools: [] }, isPromoted: false },
	]);
	expect(await engine.output(form('getVersions', { limit: 1 }))).toMatchObject([
		{ version: { version: 3 } },
	]);
});

describe('Promote', () => {
	test.concurrent(
		'rolls back without a new version, says what changed, and can be run again',
		async () => {
			const { api, engine, helper } = await withVersions();
			expect(await engine.output(promote('2'))).toEqual([
				{
					action: 'promoted',
					changes: {
						instructions: { from: 'Third', to: '' },
						tools: { from: ['t.b'], to: ['t.a'] },
					},
					...{
						tools: ['t.a'],
						added: ['t.a'],
						removed: ['t.b'],
						agent: helper.agent,
						dryRun: false,
					},
				},
			]);
			expect(await engine.output(promote(2))).toMatchObject([{ action: 'unchanged', added: [] }]);
			expect([helper.agent.promotedVersion, helper.versions.length, api.writes.length]).toEqual([
				2, 3, 1,
			]);
		},
	);

	test.concurrent('takes its items in order', async () => {
		const { engine, helper } = await withVersions();
		const output = await engine.output(promote('={{ $json.n }}'), { items: [{ n: 1 }, { n: 3 }] });
		expect(output).toMatchObject([{ removed: ['t.b'], tools: [] }, { added: ['t.b'] }]);
		expect(helper.agent.promotedVersion).toBe(3);
	});

	test.concurrent('refuses a version that is missing, or lists a tool that is gone', async () => {
		const { api, engine } = await withVersions();
		const [gone] = api.stored('t.a');
		api.tools.delete(gone);
		api.seed('t.a');
		expect(await engine.failure(promote(2))).toContain(`tools that are gone: ${gone.tool.id}`);
		expect(await engine.failure(promote(4))).toContain('"helper" has no version 4');
		expect(api.writes).toEqual([]);
	});

	test.concurrent(
		'needs the approval that the Agent requires, which no model can give',
		async () => {
			const { api, engine } = await withVersions({ requireApprovalForPromotion: true });
			const approved = promote(2, { approve: true });
			expect(await engine.failure(promote(2))).toMatch(/needs approval.*'Approve New Version'/);
			expect((await engine.output(approved, { node: FOR_MODEL }))[0].error).toMatch(
				/cannot approve/,
			);
			expect(api.writes).toEqual([]);
			expect(await engine.output(approved)).toMatchObject([{ agent: { promotedVersion: 2 } }]);
		},
	);

	test.concurrent('is reported in full by a retry, after its reply was lost', async () => {
		const { api, engine } = await withVersions();
		api.intercept = first(outage('lose'));
		expect(await engine.output(promote(2), { node: RETRY })).toMatchObject([
			{ action: 'promoted', removed: ['t.b'], changes: { instructions: { from: 'Third' } } },
		]);
	});

	test.concurrent('leaves a later Set Tools a way on that keeps the rollback', async () => {
		const { engine, helper } = await withVersions();
		await engine.output(promote(2));
		expect(await engine.failure(setTools(['t.c']))).toMatch(
			/version 3.*rolled back.*'Replace Draft'/,
		);
		await engine.output(setTools(['t.c'], { replaceDraft: true }));
		expect(helper.agent.version).toMatchObject({ version: 4, instructions: '' });
		expect(await engine.output(setTools(['t.c']))).toMatchObject([{ tools: ['t.a', 't.c'] }]);
	});
});

describe('Create or Update', () => {
	test.concurrent(
		'has the same keys whatever it does, and its dry run tells the same',
		async () => {
			const { api, engine } = await setUp();
			const actions: string[] = [];
			for (const [instructions, promote] of [
				['One', true],
				['One', true],
				['Two', true],
				['Three', false],
			] as const) {
				api.requests = [];
				const [dry] = await engine.output(upsert(instructions, { dryRun: true }, { promote }));
				expect([Object.keys(dry), dry.dryRun, api.writes]).toEqual([KEYS, true, []]);
				const [real] = await engine.output(upsert(instructions, {}, { promote }));
				expect(Object.keys(real)).toEqual(KEYS);
				expect(real).toEqual({ ...dry, agent: real.agent, dryRun: false });
				actions.push(`${real.action} ${real.changes.instructions?.from}`);
			}
			expect(actions).toEqual([
				'created undefined',
				'unchanged undefined',
				'promoted One',
				'drafted Two',
			]);
		},
	);

	test.concurrent('sends Task Budget in cents, and keeps the rest of the scope', async () => {
		const { api, engine } = await setUp();
		const scope = { capabilities: ['browser.*'], maxConcurrentRuntimes: 1, spaces: [] };
		const { agent: held } = api.agents.create('helper', api.space(), { scope });
		for (const [taskBudget, budgetUsd] of [
			[0.57, 57],
			['', 57],
			[0, 0],
			['(none)', null],
		]) {
			await engine.output(upsert('', { taskBudget }));
			expect(held.version.scope).toEqual({ ...scope, budgetUsd });
		}
		expect(held.latestVersion).toBe(4);
		const [made] = await engine.output(upsert('', { taskBudget: 2 }, { name: 'new' }));
		expect(made.agent.version.scope.budgetUsd).toBe(200);
	});

	test.concurrent(
		'reads two lists for 150 Agents that are as wanted, each with its own tool',
		async () => {
			const { api, engine } = await setUp();
			const items = named(150);
			for (const { name } of items)
				api.agents.create(name, api.space(), { tools: [api.seed(name).id] });
			const output = await engine.output(upsert('', {}, { name: '={{ $json.name }}' }), { items });
			expect(output).toMatchObject(
				items.map(({ name }) => ({ action: 'unchanged', tools: [name] })),
			);
			expect(new Set(api.requests.map(({ path }) => path))).toEqual(
				new Set(['/v1/agents', '/v1/tools']),
			);
			expect(api.requests.length).toBeLessThanOrEqual(3);
		},
	);

	test.concurrent('is reported as it was by a retry, which keeps no instructions', async () => {
		const { api, engine } = await withVersions();
		api.agents.create('same', api.space(), { instructions: 'Fourth' });
		const items = ['helper', 'same', 'new'].map((name) => ({ name }));
		const each = upsert('Fourth', { concurrency: 1 }, { name: '={{ $json.name }}' });
		api.intercept = first([{ status: 400 }], ({ body }) => Boolean(body?.includes('"new"')));
		const { saved } = await engine.run(each, { items });
		expect(stringify(saved.executionData?.contextData)).not.toMatch(/Third|Fourth/);
		expect(await engine.output(each, { retryOf: saved })).toMatchObject([
			{ action: 'promoted', changes: { instructions: { from: 'Third', to: 'Fourth' } } },
			{ action: 'unchanged' },
			{ action: 'created' },
		]);
	});
});

describe.each([
	['Set Tools', setTools(['t.c'], { dryRun: true })],
	['Create or Update', upsert('Fourth', { dryRun: true })],
])('a dry run of %s', (_name, dry) => {
	test.concurrent('says what is in the way', async () => {
		const { api, engine, helper } = await withVersions({ requireApprovalForPromotion: true });
		expect((await engine.output(dry))[0].blocked).toMatch(/needs approval/);
		api.agents.promote(helper, 2);
		expect((await engine.output(dry))[0].blocked).toMatch(/has a draft/);
		expect(api.writes).toEqual([]);
	});

	test.concurrent('lets no later node write, and is named as the cause', async () => {
		const { api, engine } = await withVersions();
		const Fields = { type: 'source', parameters: { outputs: [[{}]] } };
		const nodes = { Plan: { parameters: dry }, Next: { parameters: setTools(['t.a']) }, Fields };
		const canvas = { nodes, links: ['Start>Plan', 'Plan>Next', 'Next>Fields', 'Fields>BCTRL'] };
		const sync = webhookForm('sync', { name: 't.new', dryRun: false });
		for (const write of [upsert('New'), promote(1), form('delete'), sync]) {
			expect(await engine.failure(write, { canvas })).toContain('after the dry run of "Plan"');
		}
		expect(await engine.output(dry, { canvas })).toMatchObject([{ dryRun: true }]);
		// As a sub-workflow gets it.
		const items = await engine.output(dry);
		expect(await engine.failure(form('delete'), { items })).toContain('after a dry run');
		expect(api.writes).toEqual([]);
	});
});
