import fc from 'fast-check';

import { byId, fromItem, HOOK_URL, SOURCE, TURN_ID } from '../../../../harness/parameters';
import type { Json } from '../../../../harness/stand-in/state';
import { setUp } from '../../../support/engine';
import { anySpace, ODD_TEXTS } from '../../../support/oddTools';
import { TABLES } from '../../../support/tableRows';

const EXPORT = { operation: 'export' };
const sync = (more = {}) => fromItem('sync', { dryRun: false, deleteMissing: true, ...more });

const CODE = { type: 'code', source: SOURCE, timeoutMs: 5000 };
const WORKFLOW = { type: 'workflow', sourceTurnId: TURN_ID };
const SCHEMA = { type: 'object', properties: { email: { type: 'string' } } };

test('gives a flat row for each custom tool of the Space, by name, and leaves served tools out', async () => {
	const { api, engine } = await setUp();
	const authSecret = 'secret:webhooks/crm#value@3';
	api.seed('crm.lookup', {
		description: 'Finds a customer',
		implementation: { type: 'webhook', url: HOOK_URL, authSecret },
		inputSchema: SCHEMA,
		runtimeTypes: ['browser', 'desktop'],
	});
	api.seed('crm.today', { implementation: CODE, description: '=TODAY()' });
	api.seed('crm.checkout', { implementation: WORKFLOW, inputSchema: SCHEMA });
	const url = `https://n8n.example.com/webhook/0b9d6a1e-5c1f-4a57-9f0e-3d2c1b0a9f8e/webhook?token=${'a'.repeat(64)}`;
	api.seed('crm.served', { implementation: { type: 'webhook', url } });
	api.seed('crm.elsewhere', {}, 'staging');
	api.seed('crmx.other');

	const rows = await engine.output({ ...EXPORT, namespace: 'crm' });
	expect(rows.map(Object.keys)).toEqual(
		Array(3).fill([
			...['name', 'type', 'description', 'url', 'source', 'sourceTurnId', 'timeoutMs'],
			...['authSecret', 'runtimeTypes', 'inputSchema', 'outputSchema'],
		]),
	);
	expect(rows.map(Object.values)).toEqual([
		['crm.checkout', 'workflow', '', '', '', '', '', '', '', '', ''],
		[
			...['crm.lookup', 'webhook', 'Finds a customer', HOOK_URL, '', '', 30_000],
			...[authSecret, 'browser, desktop', JSON.stringify(SCHEMA), '{}'],
		],
		['crm.today', 'code', '"=TODAY()"', '', '', '', 5000, '', '', '{}', '{}'],
	]);
	expect(await engine.output(EXPORT)).toHaveLength(4);
	expect(await engine.output({ ...EXPORT, space: byId('staging') })).toMatchObject([
		{ name: 'crm.elsewhere' },
	]);
	expect(await engine.failure({ ...EXPORT, namespace: '={{ $json.typo }}' })).toMatch(/no value/);
});

test.each(['2026-10-03', 'unversioned'] as const)(
	'on %s, any Space that is exported to any table and synced back causes no write',
	async (version) => {
		const { api, engine } = await setUp({ version });
		const namespaces = fc.constantFrom('', 'crm');
		const property = fc.asyncProperty(anySpace(version), namespaces, async (tools, namespace) => {
			for (const stored of Object.values(api.state.tools)) api.tools.delete(stored);
			api.seed('crm.always');
			for (const [name, tool] of Object.entries(tools)) api.seed(name, tool);

			const rows = await engine.output({ ...EXPORT, namespace });
			// Equal rows count once, so one Sync tries all tables, and fails if any two differ.
			const items = Object.values(TABLES).flatMap((table) => rows.map(table));
			const plan = await engine.output(sync({ namespace }), { items });
			expect(plan.map(({ action }) => action)).toEqual(rows.map(() => 'unchanged'));
			expect(api.writes).toEqual([]);
		});
		await fc.assert(property, { seed: 22, numRuns: 60 });
	},
);

test.each(Object.keys(TABLES))('odd text goes through %s into another Space', async (table) => {
	const { api, engine } = await setUp();
	const texts = ODD_TEXTS.filter((text) => !/^( |Invalid Date|\[object Object\])$/.test(text));
	const tools = texts.map((description, index) =>
		api.seed(`tool.n${index}`, { description, inputSchema: { ...SCHEMA, description } }),
	);
	const items = (await engine.output(EXPORT)).map(TABLES[table]);
	await engine.output(sync({ space: byId('staging') }), { items });

	const contentOf = ({ description, inputSchema }: Json) => ({ description, inputSchema });
	expect(tools.map(({ name }) => contentOf(api.stored(name)[1].tool))).toEqual(
		tools.map(contentOf),
	);
});

test('ordinary text is written as it is, and quotes that it does not need are part of it', async () => {
	const { api, engine } = await setUp();
	const texts = [
		'Step 1',
		'Finds 2 customers',
		'May fail',
		'One\nTwo',
		'Q&A',
		'"Quoted"',
		'#1 tool',
	];
	for (const [index, description] of texts.entries()) api.seed(`tool.n${index}`, { description });
	expect((await engine.output(EXPORT)).map(({ description }) => description)).toEqual(texts);
});

describe('a row with no source or turn', () => {
	async function exported() {
		const { api, engine } = await setUp();
		api.seed('crm.code', { implementation: CODE });
		api.seed('crm.turn', { implementation: WORKFLOW });
		return { api, engine, rows: await engine.output(EXPORT) };
	}

	test.each([{}, { type: '' }])(
		'keeps what BCTRL has and syncs the rest, with %j',
		async (cells) => {
			const { api, engine, rows } = await exported();
			const items = rows.map((row) => ({ ...row, ...cells, description: 'New' }));
			const changes = { description: { from: '', to: 'New' } };
			expect((await engine.output(sync(), { items })).map((each) => each.changes)).toEqual([
				changes,
				changes,
			]);
			expect(api.stored('crm.code')).toMatchObject([
				{ source: SOURCE, tool: { description: 'New', implementation: { timeoutMs: 5000 } } },
			]);
		},
	);

	test.each([sync(), fromItem('upsert'), fromItem('create')])(
		'makes no new tool, and nothing is written: $operation',
		async (parameters) => {
			const { api, engine, rows } = await exported();
			for (const [row, expected] of [
				[rows[0], /no "source", which a new code tool needs/],
				[rows[1], /no "sourceTurnId", which a new workflow tool needs/],
				[{}, /nothing to run/],
			]) {
				const items = [
					{ name: 'crm.fine', url: HOOK_URL },
					{ ...row, name: 'crm.new' },
				];
				expect(await engine.failure(parameters, { items })).toMatch(expected);
			}
			expect(api.writes).toEqual([]);
		},
	);

	test("cannot change a code tool's timeout, or stand for a webhook", async () => {
		const { api, engine, rows } = await exported();
		api.seed('crm.hook');
		const refusal = async (row: Json) => await engine.failure(sync(), { items: [row] });
		expect(await refusal({ ...rows[0], timeoutMs: 6000 })).toMatch(/Set 'Source' as well/);
		expect(await refusal({ name: 'crm.hook', url: '' })).toMatch(/nothing to run/);
		expect(api.writes).toEqual([]);
	});
});

test('a value that is refused as a mistake passes only while the tool has it', async () => {
	const { api, engine } = await setUp();
	api.seed('crm.odd', { inputSchema: { city: 'Lisbon' } });
	const [row] = await engine.output(EXPORT);

	expect(await engine.output(sync(), { items: [{ ...row, timeoutMs: 5000 }] })).toMatchObject([
		{ action: 'updated' },
	]);
	for (const edit of [{ inputSchema: '{"city":"Porto"}' }, { name: 'crm.new' }]) {
		expect(await engine.failure(sync(), { items: [{ ...row, ...edit }] })).toMatch(
			/'crm.(odd|new)' > 'Input Schema' looks like a sample/,
		);
	}
	const leak = await engine.failure(sync(), { items: [{ ...row, authSecret: 'whsec_abc' }] });
	expect(leak).toMatch(/looks like a secret's own value/);
	expect(leak).not.toContain('whsec_abc');
	expect(api.writes).toHaveLength(1);
});

test("a schema that no spreadsheet's cell holds is left out, unless it is asked for", async () => {
	const { api, engine } = await setUp();
	const inputSchema = { ...SCHEMA, description: 'a'.repeat(40_000) };
	api.seed('crm.long', { inputSchema });
	const toStaging = sync({ space: byId('staging') });

	const output = await engine.output(EXPORT);
	expect(output[0].inputSchema).toMatch(/too long for a cell/);
	expect(await engine.failure(toStaging, { items: output })).toMatch(/'Include Long Schemas'/);

	const items = await engine.output({ ...EXPORT, options: { includeLongSchemas: true } });
	expect(await engine.failure(toStaging, { items: items.map(TABLES.Excel) })).toMatch(
		/'Input Schema' has exactly 32,767 characters, so a spreadsheet has cut it off/,
	);
	await engine.output(toStaging, { items });
	expect(api.stored('crm.long')[1].tool.inputSchema).toEqual(inputSchema);
});
