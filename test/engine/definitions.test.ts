import { fromItem, HOOK_URL, SOURCE, TURN_ID } from '../../harness/parameters';
import { CONTINUE, setUp } from '../support/engine';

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
	['a JSON file', { data: { ...about, inputSchema: schema } }],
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
			'Describe Output As': 'Anything',
			Source: '',
			'Turn ID': null,
			Enabled: 'TRUE',
			'': '',
			id: 7,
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
	[{ ...row, Timeout: 30 }, /has "Timeout"/],
	[{ ...row, Enabled: 'FALSE' }, /has "Enabled"/],
	[{ ...row, URL: 'https://example.com/other' }, /gives "URL" twice/],
	[{ ...row, source: SOURCE }, /'Source' does not apply to a webhook tool/],
	[{ ...row, inputSchema: '{}', inputExample: '{}' }, /both 'Input Example' and 'Input Schema'/],
	[{ ...row, name: 'getJiraIssue' }, /Try "get_jira_issue".*'Fix Names'/],
	[{ ...row, type: 'webhook', inputs: ['email'], spaceId: null }, /simplified tool.*'Simplify'/],
	[{ tools: [about] }, /list of tools under "tools".*Split Out/],
	[{ data: { tools: [about] } }, /list of tools under "tools"/],
	[{ data: [{ type: 'function', function: about }] }, /list of tools under "data"/],
	[{ 'name;url': `crm.lookup;${HOOK_URL}` }, /all its columns in one.*'Delimiter'/],
])('%j is refused with its cause', async (definition, expected) => {
	const { api, engine } = await setUp();
	expect(await engine.failure(fromItem('create'), { items: [definition] })).toMatch(expected);
	expect(api.requests).toEqual([]);
});

test('the real output of Simplify is refused as such', async () => {
	const { api, engine } = await setUp();
	api.seed('crm.lookup');
	const items = await engine.output({ operation: 'getAll', limit: 1, simplify: true });
	expect(await engine.failure(fromItem('upsert'), { items })).toMatch(/is a simplified tool/);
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

	const clash = `'Fix Names' makes "get_user" of both "getUser" and "get_user"`;
	expect(output.map(({ name, error }) => name ?? error)).toEqual([
		clash,
		clash,
		'get_http_status',
		'jira.get_issue',
		'my.search',
	]);
	expect(api.writes).toHaveLength(3);
});
