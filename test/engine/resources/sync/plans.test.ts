import { byName, fromItem, HOOK_URL } from '../../../../harness/parameters';
import { CONTINUE, RETRY } from '../../../support/engine';
import { first } from '../../../support/faults';
import { formsOf, OPERATIONS, setUpFor } from '../../../support/samples';
import { approved, namesIn, rows, withTools } from '../../../support/toolRows';

const CODE = { implementation: { type: 'code', source: '// kept' } };

const sync = (options = {}, more = {}) =>
	fromItem('sync', { dryRun: false, deleteMissing: true, options, ...more });
const dry = (options = {}, more = {}) => sync(options, { dryRun: true, ...more });

describe('an approved plan', () => {
	const items = [...rows('a.same', 'a.new'), { name: 'a.edited', url: `${HOOK_URL}/2` }];

	async function planned() {
		const all = await withTools('a.same', 'a.edited', 'a.old');
		const plan = await all.engine.output(dry(), { items });
		return { ...all, plan, apply: sync({ approvedPlan: plan[0].planId, concurrency: 1 }) };
	}

	test.concurrent('has one ID, is readable, and is applied in any order of the rows', async () => {
		const { api, engine, plan, apply, edit } = await planned();
		expect(plan.map(({ summary }) => summary.replace(' in the Space "main"', ''))).toEqual([
			'Keep a.same',
			`Create a.new: url "${HOOK_URL}"`,
			`Update a.edited: url from "${HOOK_URL}" to "${HOOK_URL}/2"`,
			'Delete a.old: it has no row',
		]);
		edit('a.same');
		const applied = await engine.output(apply, { items: items.toReversed() });
		const each = { planId: plan[0].planId, spaceId: api.space() };
		expect([...plan, ...applied]).toMatchObject(Array(8).fill(each));
		expect(namesIn(api)).toEqual(['a.edited', 'a.new', 'a.same']);
	});

	test.concurrent.each<[string, (all) => unknown]>([
		['a code tool is added', ({ api }) => api.seed('a.code', CODE)],
		['a tool to update is edited', ({ edit }) => edit('a.edited')],
		['a tool to delete is edited', ({ edit }) => edit('a.old')],
		['a tool to create is made', ({ api }) => api.seed('a.new')],
		[
			'an Agent gets a tool to delete',
			({ api }) => api.agents.create('x', api.space(), { tools: ['a.old'] }),
		],
		['a new row is edited', ({ input }) => (input[1] = { ...input[1], description: 'Other' })],
	])('is refused once %s', async (_name, change) => {
		const all = { ...(await planned()), input: [...items] };
		change(all);
		const { error, output } = await all.engine.run(all.apply, { items: all.input, node: CONTINUE });
		expect([error, output[0].error, all.api.writes]).toEqual([
			undefined,
			expect.stringMatching(/no longer the approved one/),
			[],
		]);
	});

	test.concurrent.each(['', '={{ $json.planId }}', '={{ "" }}'])(
		'that is %j approves nothing',
		async (approvedPlan) => {
			const { api, engine } = await planned();
			expect(await engine.failure(sync({ approvedPlan }), { items })).toMatch(
				/^'Approved Plan ID'/,
			);
			expect(api.writes).toEqual([]);
		},
	);

	test.concurrent(
		'does not overwrite an edit that comes between the check and the write',
		async () => {
			const { api, engine, apply, edit } = await planned();
			api.intercept = ({ method }) => void (method === 'PATCH' && edit('a.edited'));
			expect(await engine.failure(apply, { items })).toMatch(/Someone has changed "a.edited"/);
			expect(api.stored('a.edited')[0].tool.implementation.url).toBe(HOOK_URL);
		},
	);

	test.concurrent('goes on in a retry, but with no step that it lacked', async () => {
		const { api, engine, plan, apply } = await planned();
		api.intercept = first([undefined, { status: 402 }]);
		const { saved: retryOf } = await engine.run(apply, { items });
		api.seed('a.code', CODE);
		expect(await engine.failure(apply, { retryOf })).toMatch(/"a.code" is not as .* first planned/);

		api.tools.delete(api.stored('a.code')[0]);
		const output = await engine.output(apply, { retryOf, node: RETRY });
		expect(output).toMatchObject(
			plan.map(({ action, name, planId }) => ({ action, name, planId })),
		);
	});
});

describe('a dry run', () => {
	test.concurrent(
		"refuses a built-in tool's name, and leaves another Space's tool alone",
		async () => {
			const { api, engine } = await withTools();
			expect(await engine.failure(dry(), { items: rows('human.request') })).toMatch(/is built in/);
			const text = JSON.stringify({
				data: [api.seed('a.new', {}, 'staging'), api.seed('a.old', {}, 'staging')],
				nextCursor: null,
			});
			api.intercept = ({ path }) => (path === '/v1/tools' ? { status: 200, text } : undefined);
			expect(await engine.output(dry(), { items: rows('a.new') })).toMatchObject([
				{ action: 'created' },
			]);
		},
	);

	const Fields = { type: 'source', parameters: { outputs: [[{ saved: 'archive' }]] } };

	test.concurrent.each([...OPERATIONS.keys()].filter((name) => name !== 'tool.sync'))(
		'lets %s set nothing up, also through a node that drops its fields',
		async (name) => {
			const { api, engine, forms, files } = await setUpFor(name);
			const canvas = {
				nodes: { Plan: { parameters: dry() }, Fields },
				links: ['Start>Plan', 'Plan>Fields', 'Fields>BCTRL'],
			};
			const { error } = await engine.run(forms[0], {
				items: rows('a.new'),
				binary: [files],
				canvas,
			});
			const setsUp = /^(?!file).*\.(create|update|upsert|getOrCreate|promote|delete|archive)$/.test(
				name,
			);
			expect(/after the dry run of "Plan"/.test(error?.message)).toBe(setsUp);
			if (setsUp || name === 'agent.setTools') expect(api.writes).toEqual([]);
		},
	);

	test.concurrent('is no obstacle once a real Sync has followed', async () => {
		const { engine } = await setUpFor('agent.setTools');
		const Rows = { type: 'source', parameters: { outputs: [rows('crm.lookup')] } };
		const nodes = { Plan: { parameters: dry() }, Rows, Apply: { parameters: sync() } };
		const canvas = { nodes, links: ['Start>Plan', 'Plan>Rows', 'Rows>Apply', 'Apply>BCTRL'] };
		const output = await engine.output(formsOf('agent.setTools')[0], {
			items: rows('crm.lookup'),
			canvas,
		});
		expect(output).toMatchObject([{ added: ['crm.lookup'] }]);
	});
});

describe.each([
	[
		'Sync',
		(options = {}) => sync(options),
		[...rows('a.kept'), ...['a.x', 'a.y'].map((name) => ({ name, Delete: 'yes' }))],
	],
	[
		'Delete',
		(options = {}) => ({ operation: 'delete', tool: byName('={{ $json.name }}'), options }),
		rows('a.x', 'a.y'),
	],
])('%s of tools that Agents have', (_name, form, items) => {
	async function inUse(settings = {}) {
		const all = await withTools('a.kept', 'a.x', 'a.y');
		const { api } = all;
		const sales = api.agents.create('sales', api.space(), { tools: ['a.kept', 'a.x', 'a.y'] });
		const support = api.agents.create('support', api.space(), { tools: ['a.x'], ...settings });
		return { ...all, sales, support };
	}

	test.concurrent('is refused, and names them', async () => {
		const { api, engine } = await inUse();
		expect(await engine.failure(form(), { items })).toMatch(
			/cannot be deleted while .* it: "sales".*Take From Agents/,
		);
		expect(api.writes).toEqual([]);
	});

	test.concurrent('first takes them from each Agent, in one version', async () => {
		const { api, engine, tools, sales, support } = await inUse();
		const output = await engine.output(form({ toolsInUse: 'release' }), { items });

		expect(output.slice(-2).map(({ usedBy }) => usedBy)).toEqual([['sales', 'support'], ['sales']]);
		expect([sales.agent, support.agent]).toMatchObject([
			{ promotedVersion: 2, version: { tools: [tools[0].id] } },
			{ promotedVersion: 2, version: { tools: [] } },
		]);
		expect(namesIn(api)).toEqual(['a.kept']);
		// Sync looks again after its other writes.
		const lists = api.requests.filter(({ path }) => path === '/v1/agents');
		expect(lists).toHaveLength(_name === 'Sync' ? 2 : 1);
	});

	test.concurrent('keeps a tool whose Agent needs approval, until that is given', async () => {
		const { api, engine, support } = await inUse({ requireApprovalForPromotion: true });
		expect(await engine.failure(form({ toolsInUse: 'release' }), { items })).toMatch(
			/"support" needs approval.*'Approve New Version' and turn it on/,
		);
		expect(api.writes).toEqual([]);

		await engine.output(form({ toolsInUse: 'release', approve: true }), { items });
		expect([namesIn(api).includes('a.x'), support.agent.promotedVersion]).toEqual([false, 2]);
	});

	test.concurrent('can be told not to mind', async () => {
		const { api, engine, sales } = await inUse();
		await engine.output(form({ toolsInUse: 'ignore' }), { items });
		expect([namesIn(api), sales.agent.latestVersion]).toEqual([['a.kept'], 1]);
	});
});

test.concurrent('a Sync that deletes nothing lists no Agents', async () => {
	const { api, engine } = await withTools('a.kept');
	await engine.output(sync(), { items: rows('a.kept', 'a.new') });
	expect(api.requests.map(({ path }) => path)).toEqual(['/v1/tools', '/v1/spaces', '/v1/tools']);
});

test.concurrent(
	'each Space and Namespace is a set of its own, and a deletion is traced to it',
	async () => {
		const { api, engine } = await withTools('sales.old', 'sales.eu.old', 'other.old');
		api.seed('sales.old', {}, 'staging');
		const items = [
			['main', 'sales'],
			['main', 'sales.eu'],
			['staging', 'shop'],
		].map(([space, group]) => ({ space, group, ...rows('new')[0] }));
		const form = sync(
			{ ignoreFields: 'space, group' },
			{ space: byName('={{ $json.space }}'), namespace: '={{ $json.group }}' },
		);
		const { items: output } = await engine.run(await approved(engine, form, items), { items });

		expect(
			output.map(({ json, pairedItem }) => `${json.action} ${json.name} ${pairedItem.item}`),
		).toEqual([
			'created sales.new 0',
			'deleted sales.old 0',
			'created sales.eu.new 1',
			'deleted sales.eu.old 1',
			'created shop.new 2',
		]);
		expect(api.stored('sales.old')).toMatchObject([{ tool: { spaceId: api.space('staging') } }]);
		const withBlank = { items: [items[2], { ...items[0], space: '' }] };
		expect(await engine.failure({ ...form, deleteMissing: false }, withBlank)).toMatch(
			/'Space' is blank.*item 1/,
		);
	},
);

test.concurrent(
	'a new Sync node takes each item as a row, and a saved one keeps its form',
	async () => {
		const { engine } = await withTools();
		const run = { items: rows('a.row') };
		expect(
			await engine.output({ operation: 'sync' }, { ...run, node: { typeVersion: 1.2 } }),
		).toMatchObject([{ name: 'a.row' }]);
		expect(
			await engine.output({ operation: 'sync', name: 'a.form', url: HOOK_URL }, run),
		).toMatchObject([{ name: 'a.form' }]);
	},
);
