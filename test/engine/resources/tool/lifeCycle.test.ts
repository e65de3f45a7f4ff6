import fc from 'fast-check';

import { until } from '../../../../harness/n8n/service';
import {
	byId,
	byName,
	fromItem,
	HOOK_URL,
	named,
	SOURCE,
	TURN_ID,
	webhookForm,
} from '../../../../harness/parameters';
import { SUBACCOUNT } from '../../../../harness/stand-in/state';
import { CONTINUE, setUp } from '../../../support/engine';

const NEW_URL = 'https://example.com/new';
const update = (updateFields, tool = 'crm.lookup') => ({
	operation: 'update',
	tool: byName(tool),
	updateFields,
});
const kept = {
	description: 'Kept',
	inputSchema: { required: ['a'] },
	outputSchema: { type: 'array' },
};
const upsert = (more = {}) => ({ operation: 'upsert', name: 'crm.lookup', url: HOOK_URL, ...more });

describe.each([
	['2026-10-03', 'authSecret', 'secret:webhooks/crm#value'],
	['unversioned', 'authSecretName', 'crm'],
] as const)('on %s', (version, secretField, secret) => {
	const signed = { type: 'webhook', url: HOOK_URL, timeoutMs: 5000, [secretField]: secret };

	async function withTool() {
		const { api, engine } = await setUp({ version });
		const tool = api.seed('crm.lookup', { ...kept, implementation: signed });
		return { api, engine, tool };
	}

	test.each([update({ url: NEW_URL, description: ' ' }), upsert({ url: NEW_URL })])(
		'a new URL keeps the secret, timeout, description and schemas: $operation',
		async (parameters) => {
			const { engine } = await withTool();
			expect(await engine.output(parameters)).toMatchObject([
				{ ...kept, implementation: { ...signed, url: NEW_URL } },
			]);
		},
	);

	test('the secret goes only when asked', async () => {
		const { engine } = await withTool();
		const [tool] = await engine.output(update({ removeAuthSecret: true }));
		expect(tool.implementation).toEqual({ ...signed, [secretField]: null });
	});

	test('an edit made in between survives', async () => {
		const { api, engine, tool } = await withTool();
		api.intercept = ({ method }) => {
			if (method !== 'PATCH' || api.writes.length > 1) return;
			const edit = {
				currentRevisionId: tool.currentRevisionId,
				implementation: { ...signed, timeoutMs: 9 },
			};
			api.tools.update(api.stored('crm.lookup')[0], edit);
		};
		const [result] = await engine.output(update({ url: NEW_URL }));

		expect(api.writes.map(({ status }) => status)).toEqual([409, 200]);
		expect(result.implementation).toEqual({ ...signed, url: NEW_URL, timeoutMs: 9 });
	});

	test('a tool that someone creates in between is updated', async () => {
		const { api, engine } = await setUp({ version });
		api.intercept = ({ method }) => void (method === 'POST' && api.seed('crm.lookup'));
		expect(await engine.output(upsert({ url: NEW_URL }))).toMatchObject([{ action: 'updated' }]);
		expect(api.stored('crm.lookup')).toMatchObject([
			{ tool: { implementation: { url: NEW_URL } } },
		]);
	});

	test('nothing is written when nothing differs', async () => {
		const { api, engine, tool } = await withTool();
		expect(await engine.output(update({ url: HOOK_URL, timeoutMs: '5000' }))).toEqual([
			{ ...tool, action: 'unchanged', changes: {} },
		]);
		expect(api.writes).toEqual([]);
	});

	test('a second Create or Update of any webhook tool writes nothing, whatever the order of keys', async () => {
		const { api, engine } = await setUp({ version });
		const field = fc.record({
			title: fc.string(),
			enum: fc.array(fc.oneof(fc.string(), fc.integer())),
		});
		const schema = fc.record({ title: fc.string(), properties: fc.dictionary(fc.string(), field) });
		const definition = fc.record(
			{
				description: fc.string(),
				inputSchema: schema,
				outputSchema: schema,
				runtimeTypes: fc.shuffledSubarray(['browser', 'desktop']),
				implementation: fc.record({
					type: fc.constant('webhook'),
					url: fc.webUrl({ withQueryParameters: true }),
					timeoutMs: fc.integer({ min: 1, max: 120_000 }),
					[secretField]: fc.constantFrom(secret, null),
				}),
			},
			{ requiredKeys: ['implementation'] },
		);
		const items = fc
			.sample(definition, { seed: 11, numRuns: 150 })
			.map((each, index) => ({ text: JSON.stringify({ ...each, name: `tool.n${index}` }) }));
		const reversed = (_key, value) =>
			value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
		const again = items.map(({ text }) => ({ text: JSON.stringify(JSON.parse(text), reversed) }));
		const parameters = fromItem('upsert', { definition: '={{ $json.text }}' });

		const actions = async (items) =>
			new Set((await engine.output(parameters, { items })).map(({ action }) => action));
		expect(await actions(items)).toEqual(new Set(['created']));
		expect(await actions(again)).toEqual(new Set(['unchanged']));
		expect(api.writes).toHaveLength(150);
	});

	test('many items with one name end as the last one says', async () => {
		const { api, engine } = await setUp({ version, latencyMs: 2 });
		const items = named(200).map((_, index) => ({
			name: `tool.n${index % 40}`,
			text: `v${index % 3}`,
		}));
		const output = await engine.output(
			webhookForm('upsert', { description: '={{ $json.text }}' }),
			{ items },
		);

		expect(output.map(({ description }) => description)).toEqual(items.map(({ text }) => text));
		for (const { name, text } of items.slice(-40)) {
			expect(api.stored(name)).toMatchObject([{ tool: { description: text } }]);
		}
	});

	test('deletes by name, once', async () => {
		const { api, engine, tool } = await withTool();
		const parameters = { operation: 'delete', tool: byName('crm.lookup') };
		const output = await engine.output(parameters, { items: [{}, {}], node: CONTINUE });

		expect(output).toEqual([
			{ deleted: true, id: tool.id, usedBy: [] },
			{ error: expect.any(String), details: expect.objectContaining({ httpStatus: 404 }) },
		]);
		expect(api.state.tools).toEqual({});
	});

	test('Get followed by Create or Update copies a tool to another Space or subaccount', async () => {
		const { api, engine, tool } = await withTool();
		const items = await engine.output({ operation: 'get', tool: byId(tool.id) });
		const space = byId(api.space('staging'));
		const [inSpace] = await engine.output(fromItem('upsert', { space }), { items });
		const credential = { subaccountId: SUBACCOUNT };
		const [inSubaccount] = await engine.output(fromItem('upsert'), {
			items: [inSpace],
			credential,
		});

		const copy = {
			name: tool.name,
			...kept,
			implementation: signed,
			action: 'created',
		};
		expect([inSpace, inSubaccount]).toMatchObject([copy, copy]);
		expect(new Set([tool, inSpace, inSubaccount].map(({ spaceId }) => spaceId)).size).toBe(3);
	});

	test('Get Many pages, filters, and counts matches against the limit', async () => {
		const { api, engine } = await setUp({ version });
		for (const { name } of [...named(5, 'crm'), ...named(450)]) api.seed(name);
		const names = async (parameters) =>
			(await engine.output({ operation: 'getAll', ...parameters })).map(({ name }) => name);

		expect(await names({ returnAll: true, filters: { type: 'webhook' } })).toHaveLength(455);
		expect(api.requests).toHaveLength(3);
		expect(await names({ limit: 2, filters: { nameContains: 'CRM' } })).toEqual([
			'crm.n4',
			'crm.n3',
		]);
		expect(await names({ filters: { nameContains: 'inputfiles' } })).toEqual([
			'browser.setInputFiles',
		]);
		expect(await names({ limit: 3 })).toHaveLength(3);
		expect(api.requests.at(-1)?.query.limit).toBe('3');
	});
});

describe('what the API cannot do gets a message, and nothing is written or deleted', () => {
	const code = { implementation: { type: 'code', source: SOURCE, timeoutMs: 5000 } };

	test.each([
		[upsert(), /is a code tool, and BCTRL cannot change its type to webhook/],
		[update({ url: NEW_URL }), /'URL' does not apply to a code tool/],
		[update({ timeoutMs: 1 }), /cannot change a code tool's timeout without its source/],
		[update({ description: 'x' }, 'human.request'), /is built in and cannot be changed/],
		[update({ authSecret: 'a/b', removeAuthSecret: true }), /are both set/],
	])('case %#', async (parameters, expected) => {
		const { api, engine } = await setUp();
		api.seed('crm.lookup', code);
		expect(await engine.failure(parameters)).toMatch(expected);
		expect(api.writes).toEqual([]);
	});

	test('new source keeps the timeout', async () => {
		const { api, engine } = await setUp();
		api.seed('crm.lookup', code);
		await engine.output(update({ source: '// new' }));
		expect(api.stored('crm.lookup')).toMatchObject([
			{ source: '// new', tool: { implementation: { timeoutMs: 5000 } } },
		]);
	});

	test('an existing workflow tool is not called unchanged, as its turn cannot be known', async () => {
		const { engine } = await setUp();
		const parameters = upsert({ implementationType: 'workflow', sourceTurnId: TURN_ID });
		const output = await engine.output(parameters, { items: [{}, {}] });
		expect(output.map(({ action }) => action)).toEqual(['created', 'unverified']);
		expect(output[1].warning).toMatch(/delete the tool first/);
	});
});

describe('a JSON definition loses nothing silently', () => {
	const webhook = { type: 'webhook', url: HOOK_URL };

	test.each([
		[{ implementation: { type: 'code', language: 'typescript' } }, /no "source"/],
		[{ implementation: { type: 'workflow', workflowId: 'w' } }, /no "sourceTurnId"/],
		[{ implementation: { type: 'builtin' } }, /is a built-in tool/],
		[
			{ implementation: { ...webhook, authSecretName: 'crm' } },
			/"authSecretName".*in "authSecret"/,
		],
		[{ execution: { ...webhook, auth: { type: 'hmac', secretId: 's' } } }, /has "auth"/],
		[{ execution: webhook, enabled: false }, /has "enabled"/],
		[{ implementation: webhook, metadata: { team: 'ops' } }, /has "metadata"/],
		[{ implementation: webhook, descripton: 'typo' }, /has "descripton".*mean "Description"/],
		[{ implementation: { ...webhook, sourceTurnId: TURN_ID } }, /'Turn ID' does not apply/],
		[{ implementation: webhook, modes: ['sync'] }, /"2026-10-03" does not support modes/],
	])('%j', async (definition, expected) => {
		const { api, engine } = await setUp();
		const items = [{ name: 'crm.lookup', ...definition }];
		expect(await engine.failure(fromItem('upsert'), { items })).toMatch(expected);
		expect(api.writes).toEqual([]);
	});

	test("the Get page's shape is carried over when nothing in it would be lost", async () => {
		const { engine } = await setUp();
		const execution = { ...webhook, timeoutMs: 7, auth: { type: 'none' } };
		const items = [
			{ name: 'crm.lookup', execution, enabled: true, metadata: null, description: null },
		];
		expect(await engine.output(fromItem('create'), { items })).toMatchObject([
			{ implementation: { ...webhook, timeoutMs: 7 } },
		]);
	});
});

test('items that spell one tool and one Space in different ways still take effect in order', async () => {
	const { api, engine } = await setUp({ latencyMs: 2 });
	const { id } = api.seed('crm.lookup', { description: 'a' });
	const items = named(12).map((_, index) => ({
		ref: index % 2 ? 'crm.lookup' : id,
		space: index % 3 ? 'main' : api.space(),
		text: index % 2 ? 'a' : 'b',
	}));
	const parameters = {
		operation: 'update',
		space: byId('={{ $json.space }}'),
		tool: byId('={{ $json.ref }}'),
		updateFields: { description: '={{ $json.text }}' },
	};
	await engine.output(parameters, { items });
	expect(api.writes.map(({ body }) => JSON.parse(String(body)).description)).toEqual(
		items.map(({ text }) => text),
	);
});

test('Simplify gives at most ten flat fields', async () => {
	const { api, engine } = await setUp();
	const tool = api.seed('crm.lookup', { inputSchema: { properties: { email: {} } } });
	expect(await engine.output({ operation: 'getAll', limit: 1, simplify: true })).toEqual([
		{
			id: tool.id,
			name: 'crm.lookup',
			description: '',
			type: 'webhook',
			url: HOOK_URL,
			timeoutMs: 30000,
			inputs: ['email'],
			spaceId: tool.spaceId,
			updatedAt: tool.updatedAt,
		},
	]);
});

test('a 409 that no other writer caused is reported at once', async () => {
	const { api, engine } = await setUp();
	api.seed('crm.lookup');
	const conflict = { status: 409, code: 'tool.catalog_changed', message: 'The catalog is locked' };
	api.intercept = ({ method }) => (method === 'PATCH' ? conflict : undefined);
	expect(await engine.failure(update({ url: NEW_URL }))).toMatch(/^The catalog is locked/);
	expect(api.writes).toHaveLength(1);
});

test('a schema whose "$schema" the server drops is unchanged', async () => {
	const { engine } = await setUp();
	const inputSchema =
		'{"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object"}';
	const parameters = upsert({ inputSchemaType: 'jsonSchema', inputSchema });
	const output = await engine.output(parameters, { items: [{}, {}] });
	expect(output.map(({ action }) => action)).toEqual(['created', 'unchanged']);
});

test('a copy loses what its original has lost', async () => {
	const { api, engine } = await setUp();
	const implementation = { type: 'webhook', url: HOOK_URL, authSecret: 'secret:a#value' };
	api.seed(
		'crm.lookup',
		{ description: 'Old', runtimeTypes: ['browser'], implementation },
		'staging',
	);
	const items = [api.seed('crm.lookup')];
	expect(
		await engine.output(fromItem('upsert', { space: byId('staging') }), { items }),
	).toMatchObject([
		{ action: 'updated', description: '', runtimeTypes: [], implementation: { authSecret: null } },
	]);
});

test('a workflow tool from Get is copied once its turn is added', async () => {
	const { api, engine } = await setUp();
	const tool = api.seed('shop.checkout', { implementation: { type: 'workflow' } });
	const items = [{ ...tool, implementation: { ...tool.implementation, sourceTurnId: TURN_ID } }];
	expect(
		await engine.output(fromItem('create', { space: byId('staging') }), { items }),
	).toMatchObject([{ name: 'shop.checkout', spaceId: api.space('staging') }]);
});

test.each([
	['IDs beside a name', { operation: 'delete', tool: byId('={{ $json.ref }}') }],
	['names that look like IDs', webhookForm('create')],
])('unrelated items do not hold each other up: %s', async (_name, parameters) => {
	const { api, engine } = await setUp();
	const items = named(20).map(({ name }, index) => {
		const { id } = api.seed(name);
		return index
			? { ref: id, name: `${name}x` }
			: { ref: name, name: 'tool_update_customer_address' };
	});
	const allSent = until('all writes at once', () => api.writes.length === items.length, 20_000);
	api.intercept = async ({ method }) => void (method !== 'GET' && (await allSent));
	expect(await engine.output(parameters, { items })).toHaveLength(items.length);
});
