import fc from 'fast-check';

import { byId, byName, fromItem, HOOK_URL, named } from '../../../../harness/parameters';
import { newSpace, type Json } from '../../../../harness/stand-in/state';
import { CONTINUE, RETRY, setUp } from '../../../support/engine';
import { first } from '../../../support/faults';
import { approved, namesIn, NO_FIELDS, planOf, rows, withTools } from '../../../support/toolRows';

const CUSTOMERS = ['acme', 'globex'];

const sync = (options = {}, more = {}) => fromItem('sync', { dryRun: false, options, ...more });
const inSubaccount = { subaccount: byId('={{ $json.sub }}') };
const asRows = (options = {}, more = {}) =>
	sync({ ...inSubaccount, ignoreFields: 'sub', ...options }, more);
const asLists = (options = {}, more = {}) =>
	sync({ ...inSubaccount, ...options }, { definition: '={{ $json.tools }}', ...more });

const spaceOf = (api, sub: string) => api.state.spaces.find((each) => each.subaccountId === sub).id;
const toolsOf = (api, sub: string): string[] =>
	Object.values<Json>(api.state.tools)
		.flatMap(({ tool }) => (tool.spaceId === spaceOf(api, sub) ? tool.name : []))
		.sort();
const seedFor = (api, sub: string, name: string) =>
	api.tools.create(
		{ name, inputSchema: NO_FIELDS, implementation: { type: 'webhook', url: HOOK_URL } },
		spaceOf(api, sub),
	);

test('rows as items, and a list for each item, make the same plan', async () => {
	const { api, engine } = await setUp();
	for (const sub of CUSTOMERS) for (const name of ['t.a', 't.b', 't.old']) seedFor(api, sub, name);
	const table = fc.shuffledSubarray<Json>(
		[
			...rows('t.a', 't.new'),
			{ name: 't.b', Delete: 'yes' },
			{ name: 't.gone', Delete: 'yes' },
			{ ...rows('t.renamed')[0], 'Renamed From': 't.old' },
		],
		{ minLength: 1 },
	);
	const how = { dryRun: true, deleteMissing: true };
	const property = fc.asyncProperty(table, table, async (...tables) => {
		const lists = tables.map((tools, at) => ({ sub: CUSTOMERS[at], tools: [...tools, {}] }));
		const items = lists.flatMap(({ sub, tools }) => tools.map((row) => ({ sub, ...row })));
		const ofLists = await engine.run(asLists({}, how), { items: lists });
		const ofRows = await engine.output(asRows({}, how), { items });

		const sorted = (plan) => plan.toSorted((a, b) => a.summary.localeCompare(b.summary));
		expect(sorted(ofLists.output)).toEqual(sorted(ofRows));
		for (const { json, pairedItem } of ofLists.items) {
			expect(json.summary).toContain(`"main" of the subaccount "${CUSTOMERS[pairedItem.item]}"`);
		}
	});
	await fc.assert(property, { seed: 31, numRuns: 25 });
});

describe('when the node continues', () => {
	const tools = [...rows('t.new'), { name: 't.old', Delete: 'yes' }];

	test.concurrent.each<[string, Json, object[]?]>([
		['a 401', { status: 401 }],
		['a 403', { status: 403 }],
		['a 404', { status: 404 }],
		['a long 429', { status: 429, headers: { 'Retry-After': '3600' } }],
		['a bad row', undefined, [{ name: 't.bad', url: 'nowhere' }]],
		['one name with two rows', undefined, [{ name: 't.new', url: `${HOOK_URL}/2` }]],
	])('%s fails its customer alone, with one error', async (_name, fault, more = []) => {
		const { api, engine } = await setUp();
		for (const sub of CUSTOMERS) seedFor(api, sub, 't.old');
		api.intercept = ({ headers, path }) =>
			headers['bctrl-subaccount-id'] === 'acme' && path === '/v1/tools' ? fault : undefined;
		const items = [
			{ sub: 'acme', tools: [...tools, ...more] },
			{ sub: 'globex', tools: tools.map((json) => ({ json })) },
		];
		const run = await engine.run(asLists(), { items, node: CONTINUE });

		expect(planOf(run.output)).toEqual([
			expect.stringContaining('(in the subaccount "acme")'),
			'created t.new',
			'deleted t.old',
		]);
		expect(run.items.map(({ pairedItem }) => pairedItem.item)).toEqual([0, 1, 1]);
		expect(CUSTOMERS.map((sub) => toolsOf(api, sub))).toEqual([['t.old'], ['t.new']]);
	});

	test.concurrent('a write that fails gives one error, and Retry On Fail finishes', async () => {
		const { api, engine } = await setUp();
		const items = [{ sub: 'acme', tools: rows('t.a', 't.b', 't.c') }];
		const form = asLists({ concurrency: 1 });
		api.intercept = first([undefined, { status: 402, message: 'No credit' }]);
		expect(await engine.output(form, { items, node: CONTINUE })).toMatchObject([
			{
				error: expect.stringMatching(/No credit/),
				details: { hint: expect.stringMatching(/t.b/) },
			},
		]);

		api.intercept = first([undefined, { status: 402 }]);
		expect(planOf(await engine.output(form, { items, node: RETRY }))).toEqual([
			'unchanged t.a',
			'created t.b',
			'created t.c',
		]);
	});
});

test.concurrent('a refusal names its own customer, item and row', async () => {
	const { api, engine } = await withTools();
	const items = ['main', 'staging'].map((name) => ({ space: api.space(name), tools: rows('t.a') }));
	items[1].tools.push({ name: 't.b', url: 'nowhere' });
	const space = byId('={{ $json.space }}');
	const form = sync({}, { space, definition: '={{ $json.tools }}' });
	expect(await engine.failure(form, { items })).toMatch(
		/t\.b.*\(in the Space "staging"\) \[item 1\]/,
	);

	const give = { resource: 'agent', space, agent: byName('Support'), tools: ['t.a'] };
	api.agents.create('Support', api.space('main'));
	expect(await engine.failure(give, { items })).toMatch(/\(in the Space "staging"\) \[item 1\]/);
	expect(api.writes).toEqual([]);
});

test.concurrent('Concurrency holds for all sets together', async () => {
	const { api, engine } = await setUp();
	const items = named(40, 'space').map(({ name }) => ({ name, tools: rows('t.a') }));
	api.state.spaces.push(...items.map(({ name }) => newSpace(name)));
	const form = sync(
		{ concurrency: 1 },
		{ space: byName('={{ $json.name }}'), definition: '={{ $json.tools }}' },
	);
	expect([(await engine.output(form, { items })).length, api.mostInFlight]).toEqual([40, 1]);
});

test.concurrent(
	'the option Subaccount fills the lists, and must agree with the credential',
	async () => {
		const { api, engine } = await setUp();
		seedFor(api, 'acme', 't.theirs');
		const form = {
			operation: 'get',
			tool: byName('t.theirs'),
			options: { subaccount: byId('acme') },
		};
		const listed = async (method) =>
			(await engine.load(method, form)).results.map(({ name }) => name);
		expect(await listed('searchTools')).toContain('t.theirs');
		expect(await listed('searchSubaccounts')).toEqual(['globex', 'acme']);
		expect(await engine.output(form, { credential: { subaccountId: 'acme' } })).toHaveLength(1);
		expect(await engine.failure(form, { credential: { subaccountId: 'globex' } })).toMatch(
			/credential is for the subaccount "globex"/,
		);
	},
);

test.concurrent.each(['https://a.example', 'https://a.example/', ' https://a.example// '])(
	'Base URL %j and Default Secret complete the webhook tools alone',
	async (baseUrl) => {
		const { api, engine } = await withTools();
		const items = [
			{ name: 't.a', url: '/hooks/a' },
			{ name: 't.b', url: HOOK_URL, 'Signing Secret': '(none)' },
			{ name: 't.code', source: '// code' },
		];
		await engine.output(sync({ baseUrl, defaultSecret: byId('webhooks/crm') }), { items });
		expect(items.map(({ name }) => api.stored(name)[0].tool.implementation)).toMatchObject([
			{ url: 'https://a.example/hooks/a', authSecret: 'secret:webhooks/crm#value' },
			{ url: HOOK_URL, authSecret: null },
			{ type: 'code' },
		]);
	},
);

test.concurrent.each(['baseUrl', 'defaultSecret'])(
	'a blank %s fails its customer',
	async (option) => {
		const { engine } = await withTools();
		const value = '={{ $json.cell }}';
		const form = asLists({ [option]: option === 'baseUrl' ? value : byId(value) });
		const items = [{ sub: 'acme', cell: '', tools: rows('t.a') }];
		expect(await engine.failure(form, { items })).toMatch(
			/is blank for this item.*"acme".*\(none\)/,
		);
	},
);

test.concurrent.each(['', 'stagin'])('a row with the Space %j keeps its tool', async (space) => {
	const { api, engine } = await withTools('t.a', 't.b', 't.c');
	const items = rows('t.a', 't.b', 't.c').map((row, at) => ({
		...row,
		space: at ? 'main' : space,
	}));
	const settings = { space: byName('={{ $json.space }}'), deleteMissing: true, maxDeletions: 1 };
	const { output, hints } = await engine.run(sync({ ignoreFields: 'space' }, settings), {
		items,
		node: CONTINUE,
	});
	expect([output.length, api.writes]).toEqual([3, []]);
	expect(hints).toEqual([expect.stringMatching(/^No tool goes for lack of a row/)]);
});

test.concurrent('a dry run hints at a Signing Secret that does not exist', async () => {
	const { engine } = await withTools();
	const items = ['webhooks/crm', 'webhooks/typo'].map((authSecret, at) => ({
		...rows(`t.n${at}`)[0],
		authSecret,
	}));
	const { hints } = await engine.run(sync({}, { dryRun: true }), { items });
	expect(hints.at(-1)).toMatch(/no secret .* at webhooks\/typo$/);
});

describe('Renamed From', () => {
	const renaming = (name: string, from: string) => ({ ...rows(name)[0], 'Renamed From': from });
	const items = [renaming('new', 'old'), ...rows('other')];
	const form = (options = {}, more = {}) => sync(options, { namespace: 't', ...more });

	async function withAgents(settings = {}) {
		const all = await withTools('t.old', 't.other');
		const { api } = all;
		const agents = [
			api.agents.create('sales', api.space(), { tools: ['t.old'] }),
			api.agents.create('support', api.space(), { tools: ['t.old', 't.other'], ...settings }),
			api.agents.create('idle', api.space()),
		];
		const held = () =>
			agents.map(({ agent }) =>
				agent.version.tools.map((id) => api.state.tools[id].tool.name).sort(),
			);
		return { ...all, agents, held };
	}

	test.concurrent(
		'gives each Agent the new tool in its place, in one version, and then does nothing',
		async () => {
			const { api, engine, agents, held } = await withAgents();
			const output = await engine.output(form({}, { deleteMissing: true }), { items });
			expect(planOf(output)).toEqual(['created t.new', 'deleted t.old', 'unchanged t.other']);
			expect(output[1].summary).toMatch(/t.new takes its place; used by sales, support/);
			expect(held()).toEqual([['t.new'], ['t.new', 't.other'], []]);
			expect(agents.map(({ versions }) => versions.length)).toEqual([2, 2, 1]);

			api.requests = [];
			await engine.output(form(), { items });
			expect(api.writes).toEqual([]);
		},
	);

	test.concurrent.each([
		['needs approval', { requireApprovalForPromotion: true }, false, { approve: true }],
		['has a draft', {}, true, { replaceDraft: true }],
		[
			'has a draft',
			{ requireApprovalForPromotion: true },
			true,
			{ replaceDraft: true, approve: true },
		],
	])(
		'is blocked while an Agent %s, and the advice works in one step',
		async (cause, settings, hasDraft, fix) => {
			const { api, engine, agents, held } = await withAgents(settings);
			if (hasDraft)
				api.agents.addVersion(agents[1], { ...agents[1].agent.version, memory: 'none' });
			const [, { blocked }] = await engine.output(form({}, { dryRun: true }), { items });
			expect([blocked, await engine.failure(form(), { items })]).toEqual(
				Array(2).fill(expect.stringContaining(`"support" ${cause}`)),
			);
			expect(['Replace Draft', 'Approve New'].map((name) => blocked.includes(name))).toEqual(
				['replaceDraft', 'approve'].map((name) => name in fix),
			);
			expect(api.writes).toEqual([]);

			await engine.output(form(fix), { items });
			expect(held()).toEqual([['t.new'], ['t.new', 't.other'], []]);
		},
	);

	test.concurrent.each([0, 1, 2, 3, 4, 5])(
		'leaves no Agent without both if write %d fails, and the next run finishes',
		async (failing) => {
			const { api, engine, held } = await withAgents();
			api.intercept = first([...Array(failing), { status: 403 }]);
			await engine.failure(form(), { items });
			for (const tools of held().slice(0, 2)) expect(tools.join()).toMatch(/t.old|t.new/);

			await engine.output(form(), { items });
			expect([held()[0], namesIn(api)]).toEqual([['t.new'], ['t.new', 't.other']]);
		},
	);

	test.concurrent.each<[string, object[], RegExp]>([
		['a row of the table', [renaming('new', 'old'), ...rows('old')], /that name has a row too/],
		['a swap', [renaming('old', 'other'), renaming('other', 'old')], /that name has a row too/],
		['a chain', [renaming('new', 'old'), renaming('old', 'other')], /that name has a row too/],
		['two names', [renaming('new', 'old, other')], /has several names/],
		['a split', [renaming('a', 'old'), renaming('b', 'old')], /rows of several tools/],
		['code without its source', [{ name: 'new', type: 'code', renamedFrom: 'old' }], /source/i],
	])('is refused for %s', async (_name, table, message) => {
		const { api, engine } = await withAgents();
		for (const node of [{}, CONTINUE]) {
			const { error, output } = await engine.run(form(), { items: table, node });
			expect(error?.message ?? output[0].error).toMatch(message);
		}
		expect(api.writes.filter(({ method }) => method === 'DELETE')).toEqual([]);
	});

	test.concurrent('keeps the Signing Secret', async () => {
		const { api, engine } = await withTools();
		const implementation = { type: 'webhook', url: HOOK_URL, authSecret: 'secret:a#value' };
		api.seed('t.old', { implementation });
		const [{ summary }] = await engine.output(form(), { items });
		expect(summary).toContain('signed with secret:a#value');
		expect(api.stored('t.new')).toMatchObject([{ tool: { implementation } }]);
	});

	test.concurrent('leaves alone a later tool that has the old name', async () => {
		const { api, engine } = await withAgents();
		await engine.output(form(), { items });
		api.seed('t.old').createdAt = '2999-01-01T00:00:00.000Z';
		expect(planOf(await engine.output(form(), { items }))).toEqual([
			'unchanged t.new',
			'unchanged t.other',
		]);
	});

	test.concurrent.each([{}, { url: HOOK_URL }])(
		'does not lose a code tool to the row %j',
		async (more) => {
			const { api, engine } = await withTools();
			api.seed('t.old', { implementation: { type: 'code', source: '// kept' } });
			const table = [{ name: 'new', renamedFrom: 'old', ...more }];
			expect(await engine.failure(form({ defaultUrl: HOOK_URL }), { items: table })).toMatch(
				/would be lost.*Fill in Source/,
			);
		},
	);

	test.concurrent('is part of an approved plan', async () => {
		const { engine } = await withAgents();
		const apply = await approved(engine, form(), rows('new', 'other'));
		expect(await engine.failure(apply, { items })).toMatch(/no longer the approved one/);
	});
});

test.concurrent(
	'a summary shows the part of a schema that differs, and all of the code',
	async () => {
		const { api, engine } = await withTools();
		const schemaWith = (type: string, word: string) => ({
			type: 'object',
			description: `${'Long. '.repeat(100)}${word}${' More.'.repeat(100)}`,
			properties: { id: { type } },
		});
		api.seed('t.a', { inputSchema: schemaWith('string', 'Before') });
		api.seed('t.code', {
			inputSchema: NO_FIELDS,
			implementation: { type: 'code', source: '// old' },
		});
		const source = `// ${'x'.repeat(1000)}\nexport default () => 1`;
		const items = [
			{ ...rows('t.a')[0], inputSchema: JSON.stringify(schemaWith('number', 'After')) },
			...['t.code', 't.new'].map((name) => ({ name, source })),
		];
		const [schema, ...code] = await engine.output(sync({}, { dryRun: true }), { items });

		expect(schema.summary).toMatch(/description from ….{40}Before.{40}… to ….{40}After.{40}…;/);
		expect(schema.summary).toContain('inputSchema.properties.id.type from "string" to "number"');
		for (const { summary } of code) expect(summary).toContain(source);
	},
);

test.concurrent(
	'a row with Source is unchanged while its tool is as this workflow wrote it',
	async () => {
		const { engine, edit } = await withTools();
		const staticData = {};
		const actionFor = async (row: object) =>
			(await engine.output(sync(), { items: [{ name: 't.code', ...row }], staticData }))[0].action;
		const actions: string[] = [];
		for (const row of [{}, {}, { timeoutMs: 5000 }, { timeoutMs: 5000 }, { source: '// two' }]) {
			actions.push(await actionFor({ source: '// one', ...row }));
		}
		edit('t.code');
		actions.push(await actionFor({ source: '// two' }));
		expect(actions).toEqual(['created', 'unchanged', 'updated', 'unchanged', 'updated', 'updated']);
	},
);
