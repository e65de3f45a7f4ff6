import { byName, fromItem, HOOK_URL, SOURCE, TURN_ID } from '../../../../harness/parameters';
import { CONTINUE, setUp } from '../../../support/engine';
import { TABLES } from '../../../support/tableRows';

const schema = { type: 'object', properties: { key: { type: 'string' } }, required: ['key'] };
const about = { name: 'getJiraIssue', description: 'Reads an issue' };
const importing = fromItem('create', { options: { defaultUrl: HOOK_URL, fixNames: true } });

test.each([
	[
		'MCP',
		{
			...about,
			title: 'Get issue',
			inputSchema: schema,
			annotations: { readOnlyHint: true },
			execution: { taskSupport: 'forbidden' },
			icons: [{ src: 'icon.png' }],
			_meta: { a: 1 },
		},
	],
	['OpenAI Chat', { type: 'function', function: { ...about, parameters: schema, strict: true } }],
	['OpenAI Responses', { type: 'function', ...about, parameters: schema, strict: false }],
	[
		'Anthropic',
		{ type: 'custom', ...about, input_schema: schema, cache_control: { type: 'ephemeral' } },
	],
	['Gemini', { ...about, parametersJsonSchema: schema, behavior: 'BLOCKING' }],
	[
		'Gemini, with types in capitals',
		{
			...about,
			parameters: { ...schema, type: 'OBJECT', properties: { key: { type: 'STRING' } } },
		},
	],
	['Bedrock', { toolSpec: { ...about, inputSchema: { json: schema } } }],
	['Bedrock, unwrapped', { ...about, inputSchema: { json: schema } }],
	['a JSON file', { data: { $schema: './tool.schema.json', ...about, inputSchema: schema } }],
	['an MCP tool kept in a database', { id: 7, ...about, title: 'Get', inputSchema: schema }],
	...Object.entries(TABLES).map(([table, rowOf]): [string, object] => [
		table,
		rowOf({
			Name: about.name,
			Description: about.description,
			'Input Schema': JSON.stringify(schema),
		}),
	]),
	[
		'Notion, which cuts `name` off where the title changes its style',
		{
			...TABLES.Notion({ Name: about.name, Description: about.description }),
			name: 'get',
			property_input_fields: ['key*'],
			property_output_fields: [],
			property_url: null,
		},
	],
	[
		'a sheet',
		{
			row_number: 2,
			NAME: ' getJiraIssue ',
			Description: ` ${about.description} `,
			'Input Schema': JSON.stringify(schema),
			URL: '',
		},
	],
])('a definition from %s is recognised', async (_format, definition) => {
	const { api, engine } = await setUp();
	await engine.output(importing, { items: [definition] });
	expect(JSON.parse(String(api.writes[0].body))).toEqual({
		name: 'get_jira_issue',
		description: 'Reads an issue',
		implementation: { type: 'webhook', url: HOOK_URL },
		inputSchema: schema,
		outputSchema: {},
	});
});

describe.each([
	['2026-10-03', { authSecret: 'secret:webhooks/crm#value' }],
	['unversioned', { authSecretName: 'webhooks/crm' }],
] as const)('a table row on %s', (version, secret) => {
	test.each([
		{
			name: 'crm.lookup',
			url: HOOK_URL,
			authSecret: 'webhooks/crm',
			timeoutMs: 5000,
			runtimeTypes: ['browser', 'desktop'],
			inputExample: { email: 'a' },
		},
		{
			'\uFEFFName ': 'crm.lookup ',
			TYPE: 'Webhook',
			Url: ` ${HOOK_URL}`,
			'signing secret': 'webhooks/crm',
			'Timeout (Milliseconds)': ' 5000',
			runtime_types: 'Browser; desktop',
			'Input Fields': 'email',
			Source: '',
			'Turn ID': null,
			Enabled: 'TRUE',
			'': '',
			id: 7,
		},
		{
			Name: 'crm.lookup',
			URL: HOOK_URL,
			Signing_Secret: 'webhooks/crm',
			Timeout: '5000',
			Runtime_Types: 'browser\ndesktop',
			Input_Fields: 'email?: Text',
		},
	])('gives the same tool however it is typed: case %#', async (row) => {
		const { engine } = await setUp({ version });
		expect(await engine.output(fromItem('create'), { items: [row] })).toMatchObject([
			{
				name: 'crm.lookup',
				implementation: { type: 'webhook', url: HOOK_URL, timeoutMs: 5000, ...secret },
				runtimeTypes: ['browser', 'desktop'],
				inputSchema: { type: 'object', properties: { email: { type: 'string' } } },
			},
		]);
	});
});

test('each row of one table has the type that its cells call for', async () => {
	const { engine } = await setUp();
	const blank = { url: '', source: '', sourceTurnId: '' };
	const items = [{ url: HOOK_URL }, { source: SOURCE }, { sourceTurnId: TURN_ID }].map(
		(cell, index) => ({
			name: `tool.n${index}`,
			...blank,
			...cell,
		}),
	);
	const output = await engine.output(importing, { items });
	expect(output.map(({ implementation }) => implementation.type)).toEqual([
		'webhook',
		'code',
		'workflow',
	]);
});

test('a blank cell leaves a setting as it is', async () => {
	const { api, engine } = await setUp();
	api.seed('crm.lookup', { description: 'Kept' });
	const items = [{ name: 'crm.lookup', url: HOOK_URL, description: '' }];
	expect(await engine.output(fromItem('upsert'), { items })).toMatchObject([
		{ action: 'unchanged', description: 'Kept' },
	]);
});

const row = { name: 'crm.lookup', url: HOOK_URL };

test.each([
	[{ ...row, Owner: 'Sales' }, /has "Owner".*'Ignore Fields'/],
	[{ ...row, Space: 'staging' }, /has "Space"/],
	[{ ...row, action: 'delete' }, /has "action"/],
	[{ ...row, Timeout: 30 }, /30 under "Timeout", which may be seconds or milliseconds/],
	[{ ...row, 'Timeout (Seconds)': 30 }, /has "Timeout \(Seconds\)"/],
	[{ ...row, timeoutMs: '10,000' }, /must be a whole number/],
	[{ ...row, Title: 'Lookup' }, /has "Title"/],
	[{ ...row, behavior: 'Read only' }, /has "behavior"/],
	[{ ...row, Execution: 'Nightly', strict: 'yes' }, /has "Execution", "strict"/],
	[{ ...about, inputSchema: schema, action: 'delete' }, /has "action"/],
	[{ ...row, 'Describe Output As': 'Anything' }, /has "Describe Output As"/],
	[{ ...row, Link: HOOK_URL, __EMPTY_1: 'Finds' }, /has "Link", "__EMPTY_1"/],
	[{ ...row, Schema: '{}' }, /has "Schema"/],
	[{ ...row, author: 'Ana' }, /has "author".*'Ignore Fields'/],
	[
		TABLES.Airtable({ ...row, Owners: [{ id: 'usr1', email: 'a@example.com', name: 'Ana' }] }),
		/has "Owners"/,
	],
	[TABLES.Notion({ Name: 'crm.lookup' }), /nothing to run/],
	[
		{ ...row, 'Input Fields': 'email (the address)' },
		/"email \(the address\)", which is not a field's name/,
	],
	[{ ...row, 'Input Fields': 'day: date' }, /"day: date", which is not/],
	[{ ...row, 'Input Fields': 'email - the address' }, /which is not a field's name/],
	[{ ...row, 'Input Fields': '- email\n- city' }, /"- email", which is not/],
	[{ ...row, inputFields: '[{"name":"size","enum":["S"]}]' }, /'Input Fields' must be text/],
	...[
		'./tools/today.ts',
		'today.js',
		'C:\\My tools\\today (2).ts',
		'/srv/today',
		'https://example.com/a?b=1',
	].map((source): [object, RegExp] => [{ name: 'crm.today', source }, /says where the code is/]),
	[{ ...row, Enabled: 'FALSE' }, /has "Enabled"/],
	[{ ...row, URL: 'https://example.com/other' }, /gives "URL" twice/],
	[{ ...row, source: SOURCE }, /'Source' does not apply to a webhook tool/],
	[{ ...row, inputSchema: '{}', inputExample: '{}' }, /both 'Input Example' and 'Input Schema'/],
	[{ ...row, name: 'getJiraIssue' }, /Try "get_jira_issue".*'Fix Names'/],
	[{ tools: [about] }, /holds a list.*"tools".*Split Out/],
	[{ data: { tools: [about] } }, /holds a list.*"tools"/],
	[{ data: [{ type: 'function', function: about }] }, /holds a list.*"data"/],
	[{ 'name;url': `crm.lookup;${HOOK_URL}` }, /all its columns in one.*'Delimiter'/],
])('%j is refused with its cause', async (definition, expected) => {
	const { api, engine } = await setUp();
	expect(await engine.failure(fromItem('create'), { items: [definition] })).toMatch(expected);
	expect(api.requests).toEqual([]);
});

const TITLE_ABOVE = /header is not its first row.*'Starting Line'.*'Range'.*'Header Row'/;

test.each([
	[{ ...row, Descripton: 'Finds' }, /Did you mean "Description"/],
	[TABLES.Notion({ ...row, 'Input Shema': '{}' }), /Did you mean "Input Schema"/],
	[{ ...TABLES.Notion({ Tool: 'crm.lookup' }), name: 'crm.' }, /"property_tool".*names Name/],
	[{ openapi: '3.1.0', info: {}, servers: [{ url: HOOK_URL }] }, /is an OpenAPI document/],
	[{ Tool: 'crm.lookup', url: HOOK_URL }, /nothing under "Name".*"Tool"/],
	[{ 'Our tools': 'Name' }, TITLE_ABOVE],
	[{ 'Our tools': 'crm.lookup' }, TITLE_ABOVE],
	[{ 'Our tools': 'crm.lookup', '': HOOK_URL }, TITLE_ABOVE],
	[{ 'Our tools': 'crm.lookup', __EMPTY: HOOK_URL }, TITLE_ABOVE],
	[{ row_number: 3, 'Our tools': 'crm.lookup', col_2: HOOK_URL }, TITLE_ABOVE],
	[{ row: ['Name', 'URL'] }, /'Header Row'/],
	[{ data: { address: 'A1:B2', values: [['Name']] } }, /Turn off 'RAW Data'/],
	[
		{ object: 'page', id: '1', url: 'https://www.notion.so/1', properties: { Name: {} } },
		/turn on 'Simplify'/,
	],
	[{ '\uFFFD\uFFFDN\0a\0m\0e\0': 'a\0' }, /wrong encoding/],
	[{ toolConfig: { tools: [{ toolSpec: about }] } }, /holds a list.*"toolConfig"/],
])("%j is refused with its cause, and 'Ignore Fields' is not advised", async (item, expected) => {
	const { engine } = await setUp();
	const failure = await engine.failure(fromItem('create'), { items: [item] });
	expect(failure).toMatch(expected);
	expect(failure).not.toMatch(/Ignore Fields/);
});

test("the advice to use 'Ignore Fields' says that Sync resets what is left out", async () => {
	const { engine } = await setUp();
	const items = [{ ...row, About: 'Finds', 'Input Fields': 'email', timeoutMs: 5000 }];
	expect(await engine.failure(fromItem('create'), { items })).toMatch(
		/Sync resets a setting that has no column.*'Ignore Fields'/,
	);
});

const deleting = (options = {}, more = {}) =>
	fromItem('sync', { dryRun: false, deleteMissing: true, options, ...more });

/** As Convert to File does it. */
const inColumns = (value: object, prefix = ''): object =>
	Object.assign(
		{},
		...Object.entries(value).map(([key, part]) =>
			part && typeof part === 'object'
				? inColumns(part, `${prefix}${key}.`)
				: { [prefix + key]: part },
		),
	);

/** As Google Sheets does it. */
const asJsonText = (value: object) =>
	Object.fromEntries(
		Object.entries(value).map(([key, part]) => [
			key,
			typeof part === 'object' ? JSON.stringify(part) : part,
		]),
	);

test.each([
	[true, (tool) => tool],
	[true, inColumns],
	[true, asJsonText],
	[false, inColumns],
	[false, asJsonText],
])(
	'Get Many through a table points to Export, whatever is ignored: case %#',
	async (simplify, table) => {
		const { api, engine } = await setUp();
		api.seed('crm.lookup', { inputSchema: schema });
		api.seed('crm.bare');
		const filters = { type: 'webhook' };
		for (const tool of await engine.output({ operation: 'getAll', simplify, filters })) {
			const items = [table(tool)];
			const odd = Object.keys(items[0]).filter(
				(key) => !/^(name|(implementation.)?url)$/.test(key),
			);
			for (const ignoreFields of ['', odd.join()]) {
				const failure = await engine.failure(deleting({ ignoreFields }), { items });
				expect(failure).toMatch(/use the operation Export/);
				expect(failure).not.toMatch(/Ignore Fields/);
			}
		}
		expect(api.writes).toEqual([]);
	},
);

test.each([
	{ error: 'The service is down' },
	{ message: 'The service is down', error: { httpCode: '503' } },
])('the failure %j of one source deletes nothing, even if it is ignored', async (failed) => {
	const { api, engine } = await setUp();
	api.seed('crm.theirs');
	const items = [row, failed];
	const failure = await engine.failure(fromItem('sync'), { items });
	expect(failure).toMatch(/error of an earlier node/);
	expect(failure).not.toMatch(/Ignore Fields/);
	expect(await engine.failure(deleting({ ignoreFields: 'error, message' }), { items })).toMatch(
		/no row for crm.theirs/,
	);
	expect(api.writes).toEqual([]);
});

test('the blank rows of every table, and a repeated header, are skipped', async () => {
	const { engine } = await setUp();
	const blanks = Object.values(TABLES).map((rowOf) =>
		rowOf({ name: '', url: '', runtimeTypes: '' }),
	);
	const items = [row, ...blanks, { name: 'name', url: 'url' }];
	expect(await engine.output(fromItem('sync'), { items })).toMatchObject([{ name: 'crm.lookup' }]);
});

test.each(['Owner', 'property_owner'])(
	'a column of Notion is ignored as %s',
	async (ignoreFields) => {
		const { engine } = await setUp();
		const items = [TABLES.Notion({ ...row, Owner: 'Sales' })];
		expect(
			await engine.output(fromItem('create', { options: { ignoreFields } }), { items }),
		).toMatchObject([{ implementation: { url: HOOK_URL } }]);
	},
);

test.each([
	['#N/A', /formula error "#N\/A"/],
	[' #REF! ', /formula error "#REF!"/],
	['#DIV/0!', /formula error/],
	['#¿NOMBRE?', /formula error/],
	["#N/A (Did not find value 'a' in VLOOKUP evaluation.)", /formula error/],
	['Err:502', /formula error/],
	['Caf\uFFFD', /wrong encoding.*CSV UTF-8/],
	['It\x92s', /wrong encoding/],
])('the cell %j is refused in every column, and deletes nothing', async (cell, expected) => {
	const { api, engine } = await setUp();
	api.seed('crm.lookup');
	for (const column of [
		'name',
		'description',
		'url',
		'source',
		'authSecret',
		'inputFields',
		'timeoutMs',
	]) {
		const items = [{ ...row, [column]: cell }];
		expect(await engine.failure(deleting({ fixNames: true }), { items })).toMatch(expected);
	}
	expect(api.writes).toEqual([]);
});

test("the form's fields refuse such a cell too", async () => {
	const { api, engine } = await setUp();
	const CELL = '={{ $json.cell }}';
	const form = {
		operation: 'upsert',
		name: 'crm.lookup',
		url: HOOK_URL,
		options: { fixNames: true },
	};
	for (const [field, cell, expected] of [
		[{ name: CELL }, '#N/A', /'Name' holds the formula error/],
		[{ description: CELL }, '#REF!', /'Description' holds the formula error/],
		[{ url: CELL }, `${HOOK_URL}/caf\uFFFD`, /'URL' has characters that were lost/],
		[{ inputFields: { field: [{ name: CELL }] } }, 'gr\uFFFDe', /characters that were lost/],
		[{ inputFields: { field: [{ name: 'a', description: CELL }] } }, '#N/A', /formula error/],
	] as const) {
		expect(await engine.failure({ ...form, ...field }, { items: [{ cell }] })).toMatch(expected);
	}
	const update = { operation: 'update', tool: byName('a.b'), updateFields: { description: CELL } };
	expect(await engine.failure(update, { items: [{ cell: '#N/A' }] })).toMatch(/formula error/);
	expect(api.requests).toEqual([]);
});

test('an object that cannot be made text gives a message, in every column', async () => {
	const { engine } = await setUp();
	const odd = { toString: 1, valueOf: 1 };
	for (const column of ['name', 'url', 'type', 'Timeout', 'inputFields', 'Owner']) {
		const definition = JSON.stringify({ ...row, id: odd, spaceId: '', [column]: odd });
		const failure = await engine.failure(fromItem('create', { definition }));
		expect(failure).toMatch(/^'Definition'/);
		expect(failure).not.toMatch(/primitive/);
	}
});

test('a schema from a file in the wrong encoding is refused, but a copy is what its original is', async () => {
	const { api, engine } = await setUp();
	const inputSchema = { ...schema, description: 'Caf\uFFFD' };
	expect(await engine.failure(importing, { items: [{ ...about, inputSchema }] })).toMatch(
		/'Input Schema' has characters that were lost/,
	);
	const items = [{ ...api.seed('crm.a', { inputSchema, description: '#N/A' }), name: 'crm.b' }];
	expect(await engine.output(importing, { items })).toMatchObject([
		{ inputSchema, description: '#N/A' },
	]);
});

test('a list of fields takes a star and a type', async () => {
	const { engine } = await setUp();
	const inputFields = 'email*, amount: number; first name, tags * : String[]\nid:integer*, größe?';
	const [{ inputSchema }] = await engine.output(fromItem('create'), {
		items: [{ ...row, inputFields }],
	});
	expect(inputSchema).toEqual({
		type: 'object',
		properties: {
			email: { type: 'string' },
			amount: { type: 'number' },
			'first name': { type: 'string' },
			tags: { type: 'array', items: { type: 'string' } },
			id: { type: 'integer' },
			größe: { type: 'string' },
		},
		required: ['email', 'tags', 'id'],
	});
});

test.each([
	['crm', '検索'],
	['crm', '???'],
	['crm', 'Поиск 2'],
	['sales.eu', '…'],
	['crm', 'crm.'],
	['', '検索'],
	['', 'Größe prüfen'],
	['crm', 'Søk kunde'],
])(
	"with the namespace '%s', Fix Names does not make another tool's name of %s",
	async (namespace, name) => {
		const { api, engine } = await setUp();
		const items = [{ ...row, name }];
		expect(await engine.failure(deleting({ fixNames: true }, { namespace }), { items })).toMatch(
			/'Name' cannot be.*letters a to z.$/,
		);
		expect(api.writes).toEqual([]);
	},
);

test('a fixed name stays in its namespace', async () => {
	const { engine } = await setUp();
	const parameters = deleting({ fixNames: true }, { namespace: 'salesforce' });
	const items = [{ ...row, name: 'SalesForce.getLead' }];
	expect(await engine.output(parameters, { items })).toMatchObject([
		{ name: 'salesforce.get_lead' },
	]);
});

test('ignored columns are left out, in any letter case', async () => {
	const { engine } = await setUp();
	const parameters = fromItem('create', { options: { ignoreFields: 'owner; DESCRIPTION' } });
	const items = [{ ...row, Owner: 'Sales', Description: 'Private' }];
	expect(await engine.output(parameters, { items })).toMatchObject([{ description: '' }]);
});

test('two names that are fixed into one both fail', async () => {
	const { api, engine } = await setUp();
	const items = ['getUser', 'get_user', 'getHTTPStatus', 'Jira.getIssue', 'search'].map((name) => ({
		name,
	}));
	const output = await engine.output(importing, { items, node: CONTINUE });

	const clash = `"get_user" is what 'Fix Names' makes of several names, in items 0, 1`;
	expect(output.map(({ name, error }) => name ?? error)).toEqual([
		clash,
		clash,
		'get_http_status',
		'jira.get_issue',
		'my.search',
	]);
	expect(api.writes).toHaveLength(3);
});

test.each([
	[{ url: `${HOOK_URL}\u200B` }],
	[{ url: [HOOK_URL] }],
	[{ Delete: [] }],
	[{ Delete: ['No'] }],
	[{ Timeout: 0 }],
	[{ timeoutMs: '0' }],
])('a row with %j makes the plain tool', async (cells) => {
	const { engine } = await setUp();
	expect(await engine.output(fromItem('create'), { items: [{ ...row, ...cells }] })).toMatchObject([
		{ implementation: { url: HOOK_URL, timeoutMs: 30_000 } },
	]);
});

test('a list of one says yes to Delete', async () => {
	const { api, engine } = await setUp();
	api.seed(row.name);
	const items = [{ name: row.name, Delete: ['Yes'] }];
	expect(await engine.output(deleting(), { items })).toMatchObject([{ action: 'deleted' }]);
});

test('a long description is refused by the name of its tool, or shortened on request', async () => {
	const { engine } = await setUp();
	const items = [{ ...about, description: '😀'.repeat(5000), inputSchema: schema }];
	expect(await engine.failure(importing, { items })).toMatch(
		/'getJiraIssue' has a description that is longer than 2000.*'Shorten Descriptions'/,
	);
	const options = { defaultUrl: HOOK_URL, fixNames: true, shortenDescriptions: true };
	expect(await engine.output(fromItem('create', { options }), { items })).toMatchObject([
		{ description: `${'😀'.repeat(1999)}…` },
	]);
});

test.each([
	{ Owner: 'Sales' },
	{ Timeout: 30 },
	{ url: 'example' },
	{ url: '' },
	{ inputSchema: '{' },
	{ type: 'code', url: '' },
])('the refusal of a row with %j names its tool', async (cells) => {
	const { engine } = await setUp();
	const items = [{ ...row, ...cells }];
	expect(await engine.failure(fromItem('sync'), { items })).toContain("'crm.lookup'");
});
