import {
	byId,
	byName,
	callWithJson,
	fromItem,
	HOOK_URL,
	locate,
	mapped,
	named,
	TURN_ID,
	webhookForm,
} from '../../../harness/parameters';
import { StandIn } from '../../../harness/stand-in';
import { CONTINUE, Engine, setUp } from '../../support/engine';

const MISTAKES = [
	'={{ $json.typo }}',
	'={{ $json.a }}{{ $json.b }}',
	'={{ $json.typo }} ',
	'={{ null }}',
	'=crm{{ $json.typo }}',
];
const remove = { operation: 'delete', tool: byName('crm.lookup') };

describe.each(MISTAKES)('the expression %j is refused, and nothing is sent', (expression) => {
	test.each([
		['Space', { ...remove, space: byId(expression) }],
		['Name Contains', { operation: 'getAll', filters: { nameContains: expression } }],
		['Type', { operation: 'getAll', filters: { type: expression } }],
		['Tool', { resource: 'toolCall', operation: 'getAll', filters: { tool: byName(expression) } }],
		['Status', { resource: 'toolCall', operation: 'getAll', filters: { status: expression } }],
		['Browser', callWithJson('crm.lookup', { options: { browser: byId(expression) } })],
	])('in %s', async (label, parameters) => {
		const { api, engine } = await setUp();
		expect(await engine.failure(parameters)).toContain(
			`'${label}' has an expression that gives no value`,
		);
		expect(api.requests).toEqual([]);
	});
});

describe.each([
	'=crm.lookup{{ $json.typo }}',
	'=crm.lookup{{ $json.typo?.trim() }}',
	'={{ $json.typo }}{{ $json.name }}',
	'={{ null }}{{ $json.name.trim() }}',
])('with a part missing, %j does not stand for another thing', (expression) => {
	test.each([
		['Tool', { ...remove, tool: byName(expression) }],
		['Tool', callWithJson(expression)],
		['Name', webhookForm('upsert', { name: expression })],
		['URL', webhookForm('upsert', { url: expression })],
		['URL', { operation: 'update', tool: byName('crm.lookup'), updateFields: { url: expression } }],
		['Default URL', fromItem('sync', { options: { defaultUrl: expression } })],
		['Browser', { resource: 'browser', operation: 'stop', browser: byName(expression) }],
		['Agent', { resource: 'task', agent: byName(expression), instruction: 'Go' }],
	])('in %s', async (label, parameters) => {
		const { api, engine } = await setUp();
		api.seed('crm.lookup');
		expect(await engine.failure(parameters, { items: [{ name: 'crm.lookup' }] })).toContain(
			`'${label}' has an expression that gives no value`,
		);
		// Sync lists the Space while it reads its rows.
		expect(label === 'Default URL' ? api.writes : api.requests).toEqual([]);
	});
});

test('a part of a name or a description may be empty on purpose', async () => {
	const { engine } = await setUp();
	const create = webhookForm('create', {
		name: "=crm.lookup{{ $json.suffix ?? '(none)' }}",
		description: "=Finds{{ $json.suffix ?? '' }}",
	});
	expect(await engine.output(create, { items: [{}, { suffix: 2 }] })).toMatchObject([
		{ name: 'crm.lookup', description: 'Finds' },
		{ name: 'crm.lookup2', description: 'Finds2' },
	]);
});

describe("each field of Call's form is read by itself", () => {
	const properties = { id: { type: 'string' }, amount: { type: 'number' }, note: {} };
	async function call(fields, item) {
		const { api, engine } = await setUp();
		api.seed('shop.refund', { inputSchema: { type: 'object', properties } });
		api.calls.behaviours.set('shop.refund', (input) => input);
		const form = { operation: 'call', tool: byName('shop.refund'), input: mapped(fields) };
		const { error, output } = await engine.run(form, { items: [item] });
		return error ? `${error.message} ${error.description} ${api.writes.length}` : output[0].result;
	}
	const item = { id: 7, amount: 5, customer: { email: 'a@example.com' }, tags: ['a', 'b'] };

	test.concurrent.each([
		[{ id: '=ord-{{ $json.Id }}' }, /'Input' > 'id' .* no value: {{ \$json.Id }}.*it has "id". 0/],
		[{ amount: '={{ $json.Amount }}' }, /'Input' > 'amount' .* no value.*it has "amount". 0/],
		[{ note: '={{ $json.customer.e_mail }}' }, /'note' .* no value.*it has "email". 0/],
		[{ note: "={{ $('Start').item.json['Amount'] }}" }, /'note' .* no value.*it has "amount". 0/],
		[{ note: '=Refund {{ $json.amont }}' }, /'note' .* no value.*it has "amount". 0/],
		[{ note: '=Pay {{ $json.total * 100 }} cents' }, /'note' .* no value.* 0$/],
		[{ note: '=For {{ $json.customer }}' }, /'note' holds "\[object Object\]".* 0$/],
	])('%j is refused', async (fields, message) => {
		expect(await call(fields, item)).toMatch(message);
	});

	test.concurrent.each([
		['={{ $json.A ?? $json.a }}', { a: 'It is undefined' }, { note: 'It is undefined' }],
		['={{ $json.endDate }}', { sendDate: 'today' }, {}],
		['={{ $json.note }} ', {}, {}],
		['={{ $json.note }}', { note: '#N/A' }, { note: '#N/A' }],
	])('%s of %j is no mistake', async (note, json, sent) => {
		expect(await call({ note }, json)).toEqual(sent);
	});

	test.concurrent('an optional field that the item plainly lacks is left out', async () => {
		const fields = { id: '={{ $json.id }}: {{ $json.tags }}', note: '={{ $json.note }}' };
		expect(await call(fields, item)).toEqual({ id: '7: a,b' });
	});
});

test('a setting may be missing for some items, but not for all', async () => {
	const { engine } = await setUp();
	const create = webhookForm('upsert', { description: '={{ $json.description }}' });
	const described = { name: 'a.b', description: 'Finds' };
	expect(await engine.output(create, { items: [described, { name: 'a.c' }] })).toHaveLength(2);
	expect(await engine.failure(create, { items: [{ name: 'a.c', Description: 'Finds' }] })).toMatch(
		/no value for any item.*it has "Description"/,
	);
	const definition =
		'={{ { name: $json.name, url: "https://a.example", description: $json.about } }}';
	expect(await engine.failure(fromItem('upsert', { definition }), { items: [described] })).toMatch(
		/no value for "description"/,
	);
});

test.each(['#URGENT! call back', '#TOPSECRET!', '#1?'])(
	'%s is text, not a formula error',
	async (text) => {
		const { api, engine } = await setUp();
		const store = {
			resource: 'secret',
			operation: 'upsert',
			path: 'a/b',
			value: '={{ $json.text }}',
		};
		await engine.output(store, { items: [{ text }] });
		expect(api.state.secrets.at(-1).value).toBe(text);
	},
);

test('pasted text with braces that became an expression is refused, with the way back', async () => {
	const { engine } = await setUp();
	const pasted = { name: 'a.b', url: HOOK_URL, description: 'Hello {{first_name}}' };
	const definition = `=${JSON.stringify(pasted)}`;
	expect(await engine.failure(fromItem('create', { definition }))).toMatch(
		/no value: {{first_name}}.*Fixed/,
	);
});

describe.each(['', ' ', null, '#REF!', '#BEZUG!', '#N/A (No match)'])(
	'the cell %j, also on the only item and among text, is refused',
	(cell) => {
		const c = '{{ $json.cell }}';
		test.concurrent.each([
			['Space', { ...remove, space: byName(`=${c}`) }],
			['Namespace', fromItem('export', { namespace: `=crm.${c}` })],
			[
				'Path Starts With',
				{ resource: 'file', operation: 'getAll', filters: { prefix: `=${c}/` } },
			],
			['Name', { resource: 'space', operation: 'getOrCreate', name: `=Client ${c}` }],
			['Path', { resource: 'secret', operation: 'upsert', path: `=keys/a${c}`, value: 'hush' }],
			['Page URL', callWithJson('stagehand.act', { options: { pageUrl: `=${c}` } })],
		])('in %s', async (label, parameters) => {
			const { api, engine } = await setUp();
			expect(await engine.failure(parameters, { items: [{ cell }] })).toMatch(
				new RegExp(
					`^'${label}' (is blank|holds the formula error|has an expression that gives no)`,
				),
			);
			expect(api.requests).toEqual([]);
		});
	},
);

test.each(['={{ $json.cell }}', '(none)'])('"(none)" means empty on purpose: %s', async (none) => {
	const { api, engine } = await setUp();
	const tool = api.seed('crm.lookup');
	const form = {
		operation: 'getAll',
		limit: 1,
		space: byId(none),
		filters: { nameContains: none },
	};
	expect(await engine.output(form, { items: [{ cell: ' (None)' }] })).toEqual([tool]);
});

describe('Signing Secret from an expression', () => {
	const create = webhookForm('create', {
		additionalFields: { authSecret: byId('={{ $json.secret }}') },
	});
	const secretsOf = (tools) => tools.map(({ implementation }) => implementation.authSecret);

	test('is refused when no item has one', async () => {
		const { api, engine } = await setUp();
		expect(await engine.failure(create, { items: named(2) })).toMatch(/no value for any item/);
		expect(api.requests).toEqual([]);
	});

	test.each([
		['webhooks/crm', 'secret:webhooks/crm#value'],
		['', null],
	])('may be missing beside %j', async (secret, sent) => {
		const { engine } = await setUp();
		const items = [{ name: 'a.b' }, { name: 'a.c', secret }];
		expect(secretsOf(await engine.output(create, { items }))).toEqual([null, sent]);
	});

	test.each([`whsec_${'Ab1'.repeat(8)}`, `sec_u${'a'.repeat(22)}`, 'ab12'.repeat(16)])(
		'is not shown when it is %s',
		async (secret) => {
			const { engine } = await setUp();
			const failure = await engine.failure(create, { items: [{ name: 'a.b', secret }] });
			expect(failure).toMatch(/'Signing Secret' (looks like|is) a secret's/);
			expect(failure).not.toContain(secret);
		},
	);
});

describe('Update', () => {
	const update = (updateFields) => ({
		operation: 'update',
		tool: byName('crm.lookup'),
		updateFields,
	});

	test.each([{}, { description: '={{ "" }}' }, { runtimeTypes: [] }])(
		'with only %j is refused',
		async (fields) => {
			const { engine } = await setUp();
			expect(await engine.failure(update(fields))).toMatch(/nothing to change/);
		},
	);

	test('keeps the runtime types when none is picked, and removes them when asked', async () => {
		const { api, engine } = await setUp();
		api.seed('crm.lookup', { runtimeTypes: ['browser'] });
		expect(await engine.output(update({ description: 'New', runtimeTypes: [] }))).toMatchObject([
			{ runtimeTypes: ['browser'], changes: { description: { from: '', to: 'New' } } },
		]);
		expect(await engine.output(update({ removeRuntimeTypes: true }))).toMatchObject([
			{ runtimeTypes: [] },
		]);
	});
});

describe('with Space empty, a name means the default Space only', () => {
	test.each([
		remove,
		{ operation: 'get', tool: byId('crm.lookup') },
		{ operation: 'update', tool: byName('crm.lookup'), updateFields: { description: 'New' } },
		callWithJson('crm.lookup'),
	])('$operation', async (parameters) => {
		const { api, engine } = await setUp();
		api.seed('crm.lookup', {}, 'staging');
		expect(await engine.failure(parameters)).toMatch(/no tool named "crm.lookup".*'Tool'.*'Space'/);
		expect(api.stored('crm.lookup')).toMatchObject([{ writes: 1 }]);
	});

	test('and so does a list', async () => {
		const { api, engine } = await setUp();
		api.seed('crm.lookup', {}, 'staging');
		expect(await engine.output({ operation: 'getAll', filters: { type: 'webhook' } })).toEqual([]);
	});

	test('whose ID is asked for once', async () => {
		const api = await StandIn.start();
		const create = webhookForm('create');
		await new Engine(api).output(create, { items: named(5) });
		await new Engine(api).output(create, { items: named(5, 'more') }).finally(() => api.close());
		expect(api.requests.filter(({ method }) => method === 'GET')).toMatchObject([
			{ path: '/v1/auth/whoami' },
		]);
	});
});

test('a picked Space whose name starts with "=" keeps its ID', async () => {
	const { api, engine } = await setUp();
	const space = { ...locate('list', api.space('staging')), cachedResultName: '=staging' };
	const [tool] = await engine.output(webhookForm('create', { space }), { items: named(1) });
	expect(tool.spaceId).toBe(api.space('staging'));
});

describe('one invalid item means that nothing is written', () => {
	const webhook = { type: 'webhook', url: HOOK_URL };
	const valid = { name: 'a.b', implementation: webhook };

	test.each([
		[{ implementation: { ...webhook, url: '' } }, /'URL' is empty/],
		[
			{ implementation: { type: 'workflow', sourceTurnId: 'turn_u3fQ' } },
			/'Turn ID' cannot be "turn_u3fQ"/,
		],
		[
			{ implementation: { type: 'code', source: '{{ $json.source }}' } },
			/'Source' holds an expression/,
		],
		[{ implementation: { type: 'workflow', sourceTurnId: TURN_ID } }, /cannot change its type/],
		[{ implementation: webhook, space: 'stagin' }, /'Space' is "stagin".*pick one from the list/],
	])(
		'%j',
		async (
			{ space = 'main', ...definition }: { space?: string; implementation: object },
			expected,
		) => {
			const { api, engine } = await setUp();
			api.seed('crm.lookup');
			const items = [
				{ space: 'main', tool: valid },
				{ space, tool: { name: 'crm.lookup', ...definition } },
			];
			const parameters = fromItem('upsert', {
				definition: '={{ $json.tool }}',
				space: byId('={{ $json.space }}'),
			});

			expect(await engine.failure(parameters, { items })).toMatch(expected);
			expect(api.writes).toEqual([]);
		},
	);

	test('such as a name that Create is given twice for one Space', async () => {
		const { api, engine } = await setUp();
		const create = webhookForm('create', { space: byName('={{ $json.space }}') });
		const items = ['main', 'staging', 'main'].map((space) => ({ name: 'a.b', space }));

		expect(await engine.failure(create, { items })).toMatch(
			/^The name "a.b" is given more than once, in items 0, 2 .*\[item 2\]/,
		);
		expect(api.writes).toEqual([]);
	});

	test('and a fixed definition is judged alike for every item', async () => {
		const { api, engine } = await setUp();
		const definition = JSON.stringify({ ...valid, implementation: { ...webhook, url: '' } });
		const output = await engine.output(fromItem('create', { definition }), {
			items: [{}, {}],
			node: CONTINUE,
		});
		expect(output).toMatchObject(Array(2).fill({ error: expect.stringMatching(/'URL' is empty/) }));
		expect(api.requests).toEqual([]);
	});
});
