import fc from 'fast-check';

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
import { API_KEY } from '../../../../harness/stand-in';
import { SUBACCOUNT } from '../../../../harness/stand-in/state';
import { CONTINUE, setUp } from '../../../support/engine';

const create = (more = {}) => ({ operation: 'create', name: 'crm.lookup', url: HOOK_URL, ...more });
const sentBody = (api) => JSON.parse(api.writes.at(-1).body);

describe.each(['2026-10-03', 'unversioned'] as const)('on %s', (version) => {
	test.each([
		['webhook', { url: HOOK_URL }, { url: HOOK_URL, timeoutMs: 30000 }],
		['code', { source: SOURCE }, { language: 'typescript' }],
		['workflow', { sourceTurnId: TURN_ID }, { workflowId: expect.any(String) }],
	])('creates a %s tool and reads it back by ID and by name', async (type, fields, shown) => {
		const { engine } = await setUp({ version });
		const [tool] = await engine.output(create({ implementationType: type, ...fields }));

		expect(tool).toMatchObject({ name: 'crm.lookup', implementation: { type, ...shown } });
		expect(await engine.output({ operation: 'get', tool: byId(tool.id) })).toEqual([tool]);
		expect(await engine.output({ operation: 'get', tool: byName(tool.name) })).toEqual([tool]);
	});

	test('the default form sends only what was set', async () => {
		const { api, engine } = await setUp({ version });
		await engine.output(create());
		expect(sentBody(api)).toEqual({
			name: 'crm.lookup',
			implementation: { type: 'webhook', url: HOOK_URL },
			inputSchema: { type: 'object', properties: {} },
			outputSchema: {},
		});
	});

	test('gets a built-in tool', async () => {
		const { api, engine } = await setUp({ version });
		const output = await engine.output({ operation: 'get', tool: byName('browser.setInputFiles') });
		expect(output).toEqual([api.tools.get('browser.setInputFiles', { spaceId: '' })]);
	});

	test('creates in the chosen Space and subaccount', async () => {
		const { api, engine } = await setUp({ version });
		const [inSpace] = await engine.output(create({ space: byId(api.space('staging')) }));
		const [inSubaccount] = await engine.output(create(), {
			credential: { subaccountId: SUBACCOUNT },
		});

		expect(inSpace.spaceId).toBe(api.space('staging'));
		expect(inSubaccount.spaceId).toBe(api.state.spaces.find((each) => each.subaccountId)?.id);
	});

	test("a refusal reaches the user with the server's message, hint, code and request ID", async () => {
		const { api, engine } = await setUp({ version });
		api.seed('crm.lookup');
		expect(await engine.failure(create())).toMatch(
			/^'Name' is "crm.lookup".*\[item 0\].*Create or Update.*A tool named crm.lookup already exists. See the documentation.*Code: tool.name_conflict. Request ID: req_/,
		);
	});

	test('a missing tool is an error', async () => {
		const { engine } = await setUp({ version });
		const { error } = await engine.run({ operation: 'get', tool: byName('no.such') });
		expect(error).toMatchObject({
			httpCode: '404',
			message: expect.stringMatching(/no tool|not found/),
		});
	});
});

describe('the two API versions', () => {
	const extras = {
		authSecret: 'webhooks/crm',
		timeoutMs: '5000',
		runtimeTypes: 'browser, Desktop',
	};

	test('the current one sends its header, a key, the Space header and a secret reference', async () => {
		const { api, engine } = await setUp();
		await engine.output(create({ space: byId('staging'), additionalFields: extras }));

		expect(api.writes[0].headers).toMatchObject({
			'bctrl-version': '2026-10-03',
			'bctrl-space': api.space('staging'),
			'idempotency-key': expect.any(String),
		});
		expect(sentBody(api)).toMatchObject({
			implementation: { authSecret: 'secret:webhooks/crm#value', timeoutMs: 5000 },
			runtimeTypes: ['browser', 'desktop'],
		});
	});

	test('a full secret reference passes as it is', async () => {
		const { api, engine } = await setUp();
		await engine.output(
			create({ additionalFields: { authSecret: byId('secret:a/b#password@2') } }),
		);
		expect(sentBody(api).implementation.authSecret).toBe('secret:a/b#password@2');
	});

	test('unversioned follows the Create page', async () => {
		const { api, engine } = await setUp({ version: 'unversioned' });
		const additionalFields = { ...extras, runtimeTypes: ['spreadsheet'], modes: ['sync'] };
		await engine.output(create({ space: byId(api.space('staging')), additionalFields }));

		const sent = Object.keys(api.writes[0].headers).filter((name) =>
			/bctrl|idempotency/.test(name),
		);
		expect(sent).toEqual([]);
		expect(sentBody(api)).toMatchObject({
			spaceId: api.space('staging'),
			implementation: { authSecretName: 'webhooks/crm' },
			runtimeTypes: ['spreadsheet'],
			modes: ['sync'],
		});
	});

	test('unversioned follows the Get page, and passes its shape through', async () => {
		const { api, engine } = await setUp({ version: 'unversioned' });
		const tool = {
			id: '3fa85f64-5717-4562-b3fc-2c963f66afa6',
			name: 'forecast',
			description: null,
			enabled: true,
			execution: { type: 'webhook', url: HOOK_URL, auth: { type: 'hmac', secretId: 'one' } },
			inputSchema: { type: 'object', properties: { city: { type: 'string' } } },
			outputSchema: {},
			metadata: { team: 'ops' },
		};
		api.tools.spaceScoped.set('id/toolId', tool);
		const get = { operation: 'get', space: byId('id'), tool: byId('toolId') };

		expect(await engine.output(get)).toEqual([tool]);
		expect(api.requests.map(({ path }) => path)).toEqual(['/v1/spaces/id/tools/toolId']);
		expect(await engine.output({ ...get, simplify: true })).toMatchObject([
			{ type: 'webhook', url: HOOK_URL, inputs: ['city'] },
		]);
	});

	test.each([{ modes: ['sync'] }, { runtimeTypes: ['spreadsheet'] }])(
		'the current one refuses %j before sending',
		async (additionalFields) => {
			const { api, engine } = await setUp();
			expect(await engine.failure(create({ additionalFields }))).toMatch(/"2026-10-03" does not/);
			expect(api.requests).toEqual([]);
		},
	);
});

describe('schemas', () => {
	test('from a field list and from an example', async () => {
		const { engine } = await setUp();
		const field = [
			{ name: ' email ', type: 'string', description: 'Who', required: true },
			{ name: 'days', type: 'integer' },
		];
		const [tool] = await engine.output(
			create({ inputFields: { field }, outputSchemaType: 'example', outputExample: '{"n": 1}' }),
		);
		expect(tool.inputSchema).toEqual({
			type: 'object',
			properties: { email: { type: 'string', description: 'Who' }, days: { type: 'integer' } },
			required: ['email'],
		});
		expect(tool.outputSchema).toEqual({ type: 'object', properties: { n: { type: 'number' } } });
	});

	test('any schema and any source reach the API unchanged', async () => {
		const { api, engine } = await setUp();
		const text = fc.string({ unit: 'binary' });
		const schema = fc
			.dictionary(text, fc.jsonValue({ stringUnit: 'binary' }))
			.map((keywords) => ({ ...keywords, type: 'object' }))
			// A number that may have been rounded is refused.
			.filter((each) => !/[^.\d]\d{16}|e\+/.test(JSON.stringify(each)));
		const snippet = fc.constantFrom('{{ $json }}', '```', '\r\n', '[object Object]', '\uFEFF', '=');
		const source = fc.array(fc.oneof(text, snippet)).map((parts) => `${parts.join('')};`);
		const cases = fc.sample(fc.record({ schema, source }), { seed: 7, numRuns: 200 });
		const items = cases.map(({ schema, source }, index) => ({
			name: `tool.n${index}`,
			source,
			schema: JSON.parse(JSON.stringify(schema)),
			text: JSON.stringify(schema, null, 2),
		}));

		await engine.output(
			webhookForm('create', {
				implementationType: 'code',
				source: '={{ $json.source }}',
				inputSchemaType: 'jsonSchema',
				inputSchema: '={{ $json.text }}',
				outputSchemaType: 'jsonSchema',
				outputSchema: '={{ $json.schema }}',
			}),
			{ items },
		);
		for (const { name, source, schema } of items) {
			const [stored] = api.stored(name);
			expect(stored.source).toBe(source);
			expect(JSON.stringify(stored.tool.inputSchema)).toBe(JSON.stringify(schema));
			expect(JSON.stringify(stored.tool.outputSchema)).toBe(JSON.stringify(schema));
		}
	});

	test('fixed source is not evaluated', async () => {
		const { api, engine } = await setUp();
		await engine.output(create({ implementationType: 'code', source: SOURCE }));
		expect(api.stored('crm.lookup')[0].source).toBe(SOURCE);
	});
});

describe('bad input names the item, the field and the fix, and nothing is sent', () => {
	const schema = (inputSchema) => create({ inputSchemaType: 'jsonSchema', inputSchema });
	const get = (value) => ({ operation: 'get', tool: byId(value) });

	test.each<[object, RegExp]>([
		[create({ name: 'weather' }), /'Name' cannot be "weather".*Try "my.weather"/],
		[create({ name: 'Get Café Menu' }), /Try "get_cafe_menu"/],
		[create({ name: `a.${'b'.repeat(199)}` }), /'Name' is longer than 200/],
		[create({ description: 'x'.repeat(2001) }), /'Description' is longer than 2000/],
		[create({ url: 'ftp://example.com' }), /'URL' is not an http\(s\) URL.*such as https/],
		[create({ url: '' }), /'URL' is empty/],
		[create({ implementationType: 'code', source: 'x'.repeat(200_001) }), /'Source' is longer/],
		[create({ implementationType: 'workflow', sourceTurnId: 'wf_1' }), /'Turn ID'.*"turn_u"/],
		[create({ additionalFields: { timeoutMs: 120_001 } }), /'Timeout.*from 1 to 120000/],
		[create({ additionalFields: { authSecret: 'hunter2!' } }), /^(?!.*hunter2)'Signing Secret'/],
		[
			create({ inputFields: { field: [{ name: 'a' }, { name: 'a' }] } }),
			/'Input Fields' > 'Field 2' repeats/,
		],
		[create({ space: byId('={{ $json.typo }}') }), /'Space' has an expression that gives no value/],
		[create({ space: byId('a\r\nX-Injected: 1') }), /'Space' is not an ID/],
		[schema('{"type": "object",}'), /'Input Schema' is not valid JSON.*comma before/],
		[schema('={{ $json }} '), /'Input Schema' holds "\[object Object\]".*outside the \{\{ \}\}/],
		[schema('[]'), /'Input Schema' must be a JSON object/],
		[get('={{ $json.missing }}'), /'Tool' has an expression that gives no value/],
		...['.', '..', 'a/b', 'a?b', 'a#b'].map((id): [object, RegExp] => [
			get(id),
			/'Tool' is not an ID/,
		]),
		[fromItem('create', { definition: '{ "name": "a.b" }' }), /has no "url".*'Default URL'/],
	])('case %#', async (parameters, expected) => {
		const { api, engine } = await setUp();
		const failure = await engine.failure(parameters);
		expect(failure).toMatch(expected);
		expect(failure).toContain('[item 0]');
		expect(api.requests).toEqual([]);
	});

	test('one invalid item among many', async () => {
		const { api, engine } = await setUp();
		const items = [...named(100), { name: 'bad' }];
		expect(await engine.failure(webhookForm('create'), { items })).toMatch(
			/\[item 100\].*No item was done/,
		);
		expect(api.requests).toEqual([]);
	});

	test('an ID stays one path segment, and a number serves as one', async () => {
		const { api, engine } = await setUp();
		const items = [{ id: '%2e%2e' }, { id: 'a b&c' }, { id: 42 }];
		await engine.run(get('={{ $json.id }}'), { items, node: CONTINUE });
		expect(api.requests.map(({ path }) => path).sort()).toEqual([
			'/v1/tools/%252e%252e',
			'/v1/tools/42',
			'/v1/tools/a%20b%26c',
		]);
	});
});

describe('the credential', () => {
	test.each(['/', '/v1', '/v1/', ' '])('a base URL may end in %j', async (ending) => {
		const { api, engine } = await setUp();
		const credential = { baseUrl: api.url + ending, apiKey: ` Bearer ${API_KEY}\n` };
		expect(await engine.output(create(), { credential })).toHaveLength(1);
	});

	test('a path prefix is kept', async () => {
		const { api, engine } = await setUp();
		await engine.run(create(), { credential: { baseUrl: `${api.url}/proxy/v1` } });
		expect(api.requests[0].path).toBe('/proxy/v1/auth/whoami');
	});

	test.each([
		[{ apiKey: 'wrong-key' }, /not valid \[item 0\].*Check the credential's 'API Key'/],
		[{ apiKey: 'two\nlines' }, /^(?!.*lines).*'API Key' is empty or holds/],
		[{ baseUrl: '127.0.0.1:8787' }, /'Base URL' must be an address like/],
	])('%j is explained', async (credential, expected) => {
		const { api, engine } = await setUp();
		expect(await engine.failure(create(), { credential })).toMatch(expected);
		expect(api.state.tools).toEqual({});
	});

	test.each([
		[{ status: 200, text: '<!doctype html>' }, /200 with an HTML page.*'Base URL'/],
		[{ status: 200, text: '{"ok":true}' }, /200 with unexpected content/],
		[{ status: 200, text: '' }, /200 with unexpected content/],
		[{ status: 307, text: '', headers: { Location: '/elsewhere' } }, /redirects to \/elsewhere/],
	])('a server that answers %j is an error, and is asked once', async (fault, expected) => {
		const { api, engine } = await setUp();
		api.intercept = () => fault;
		expect(await engine.failure(create())).toMatch(expected);
		expect(api.requests).toHaveLength(1);
	});
});

test('a refusal with a Location header is no redirect', async () => {
	const { api, engine } = await setUp();
	api.intercept = () => ({ status: 403, message: 'Not allowed', headers: { Location: '/login' } });
	expect(await engine.failure(create())).toMatch(/^Not allowed/);
});

test('a Space whose name no header can carry works too', async () => {
	const { api, engine } = await setUp();
	const items = named(3);
	const output = await engine.output(webhookForm('create', { space: byId('Büro 東京') }), {
		items,
	});
	expect(output.map(({ spaceId }) => spaceId)).toEqual(Array(3).fill(api.space('Büro 東京')));
});

test.concurrent(
	'a name that holds "canceled" is shown as given, and the run is a failure',
	async () => {
		const { engine } = await setUp();
		const { status, error } = await engine.run({
			operation: 'get',
			tool: byName('order.canceled'),
		});
		expect([status, error.message, error.description]).toEqual([
			'error',
			expect.not.stringContaining('cancelled'),
			expect.stringContaining('no tool named "order.canceled"'),
		]);
	},
);
