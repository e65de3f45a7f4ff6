import express from 'express';
import fc from 'fast-check';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';

import { example } from '../../harness/examples';
import { startMcpServer } from '../../harness/mcpServer';
import { until } from '../../harness/n8n/service';
import { byId, byName } from '../../harness/parameters';
import { SUBACCOUNT, type Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import {
	codeTool,
	echoTool,
	onPublishing,
	serving,
	toolServer,
	withTools,
} from '../../harness/toolServer';
import { builtIn, chain, manualTrigger, node, post, reply, wait } from '../../harness/workflows';
import { sampleTables } from '../support/dataTables';
import { useEditor } from '../support/editor';
import { mcpTool, Served, subWorkflowTool } from '../support/servedTools';

const n8n = new TestN8n();
const TOKEN = /[0-9a-f]{64}/;
const FAILED = [422, { message: expect.stringMatching(/^The run failed.*do not repeat/) }];
const NO_INPUT = { type: 'object', properties: {} };

let site: Server;
let siteUrl: string;
const asked: string[] = [];

beforeAll(async () => {
	await n8n.start();
	const app = express().get('/:kind', ({ params, query }, response) => {
		asked.push(params.kind);
		if (params.kind === 'broken') response.status(500).json({ reason: 'private' });
		else if (params.kind === 'file') response.type('image/png').send(Buffer.from([137, 80]));
		else if (params.kind !== 'slow') response.json(query);
	});
	await once((site = app.listen(0, '127.0.0.1')), 'listening');
	siteUrl = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
}, 300_000);

afterAll(async () => {
	site?.close().closeAllConnections();
	await n8n.stop();
});

const httpTool = (name: string, path: string, more: Json = {}) =>
	builtIn(name, 'httpRequestTool', 4.2, {
		toolDescription: `About ${name}`,
		url: `=${siteUrl}/${path}`,
		...more,
	});

const items = (...rows: Json[]) =>
	builtIn('Rows', 'code', 2, { jsCode: `return ${JSON.stringify(rows)}` });

const setTools = (agent: string) =>
	node('Set Tools', 'bctrl', {
		...{ resource: 'agent', operation: 'setTools', agent: byName(agent) },
		...{ space: byId('={{ $json.spaceId }}'), tools: '={{ $json.name }}' },
	});

const actions = (run: Json) => run.output('Server').map(({ action, name }) => `${action} ${name}`);
const said = ({ error }: Json) => `${error?.message} ${error?.description}`;
const named = (workflow: Json, name: string) => workflow.nodes.find((each) => each.name === name);

function detach(workflow: Json, name: string): void {
	workflow.nodes = workflow.nodes.filter((each) => each.name !== name);
	delete workflow.connections[name];
}

describe('real nodes, served to two customers', () => {
	const served = new Served(n8n);
	let mcp: Awaited<ReturnType<typeof startMcpServer>>;
	let first: Json;

	beforeAll(async () => {
		await sampleTables(n8n);
		const text = (words: string) => [{ type: 'text', text: words }];
		mcp = await startMcpServer([
			{ name: 'getStock', inputSchema: NO_INPUT, result: { content: text('Seven') } },
			{ name: 'deny', inputSchema: NO_INPUT, result: { content: text('private'), isError: true } },
		]);
		const tools = [
			httpTool(
				'Get order',
				"order?id={{ $fromAI('id', 'Its number', 'number') }}&for={{ $json.customer }}&in={{ $json.spaceId }}",
				{ toolDescription: '=Finds an order of {{ $json.customer }}' },
			),
			httpTool('Broken', 'broken'),
			httpTool('File', 'file'),
			// Its item keeps the caller's input beside the file.
			httpTool('Photo', "file?of={{ $fromAI('input') }}"),
			await subWorkflowTool(
				n8n,
				'Convert',
				builtIn('File', 'convertToFile', 1.1, { operation: 'toJson' }),
			),
			httpTool('Slow', 'slow'),
			builtIn('Find customers', 'dataTableTool', 1.1, {
				...{ operation: 'get', dataTableId: byName('customers') },
				filters: {
					conditions: [{ keyName: 'name', condition: 'like', keyValue: "={{ $fromAI('name') }}" }],
				},
			}),
			codeTool('Shout', 'return query.toUpperCase() + " for " + $json.customer'),
			codeTool('Throw', 'throw new Error("private")'),
			await subWorkflowTool(n8n, 'Double', reply('={{ { twice: 2 * $json.n } }}')),
			await subWorkflowTool(
				n8n,
				'Stop',
				builtIn('Stop', 'stopAndError', 1, { errorMessage: 'private' }),
			),
			await subWorkflowTool(n8n, 'Pause', wait(3600)),
			mcpTool('Depot', mcp.url),
		];
		const server = {
			...toolServer({
				space: byName('={{ $json.s }}'),
				namespace: 'shop',
				customer: '={{ $json.c }}',
			}),
			...{ retryOnFail: true, onError: 'continueRegularOutput' },
		};
		const rows = items({ s: 'main', c: 'A & Söhne' }, { s: 'staging', c: 'b' });
		first = await served.publish(
			withTools(chain(onPublishing(), rows, server, reply('{}')), tools),
		);
	}, 300_000);

	afterAll(() => mcp.close());

	test('the first publishing makes each tool in each Space, and shows no token', () => {
		const names =
			'broken convert depot_deny depot_get_stock double file find_customers get_order pause photo shout slow stop throw';
		expect(actions(first).sort()).toEqual(
			names.split(' ').flatMap((name) => Array(2).fill(`created shop.${name}`)),
		);
		expect(JSON.stringify(first.runData)).not.toMatch(TOKEN);
		expect(served.tool('shop.get_order', 'staging')).toMatchObject({
			description: 'Finds an order of b',
			inputSchema: {
				properties: { id: { type: 'number', description: 'Its number' } },
				required: ['id'],
				additionalProperties: false,
			},
		});
		expect(served.tool('shop.double').inputSchema).toMatchObject({
			properties: { n: { type: 'number', default: 7 } },
			required: [],
		});
	});

	test('each gives its items or its text, and prepares no other', async () => {
		mcp.seen.requests = 0;
		expect(await served.call('shop.get_order', { id: 5, customer: 'a' }, 'staging')).toEqual([
			200,
			{ id: '5', for: 'b', in: n8n.api.space('staging') },
		]);
		const run = await served.nextRun('webhook');
		expect([run.status, Object.keys(run.runData).sort()]).toEqual([
			'success',
			['Get order', 'Server'],
		]);
		expect(run.saved).not.toContain(
			TOKEN.exec(served.tool('shop.get_order', 'staging').implementation.url)?.[0],
		);

		expect(await served.call('shop.shout', { input: 'hi' })).toEqual([
			200,
			{ text: 'HI for A & Söhne' },
		]);
		expect(await served.call('shop.double', { n: 4 })).toEqual([200, { twice: 8 }]);
		expect(await served.call('shop.double')).toEqual([200, { twice: 14 }]);
		expect(await served.call('shop.find_customers', { name: 'nobody' })).toEqual([200, []]);
		const [, all] = await served.call('shop.find_customers', { name: '%' });
		expect(all.length).toBeGreaterThan(1);
		expect(mcp.seen.requests).toBe(0);
		expect(await served.call('shop.depot_get_stock')).toEqual([
			200,
			{ type: 'text', text: 'Seven' },
		]);
	});

	test.each([
		['broken', /in 'Broken'/],
		['throw', /private.*in 'Throw'/],
		['stop', /private.*in 'Stop'/],
		['depot_deny', /private.*in 'Depot'/],
		['file', /cannot give a file/],
		['photo', /cannot give a file/],
		['convert', /cannot give a file/],
		['pause', /cannot pause/],
	])('%s fails once, and its reason stays in n8n', async (name, reason) => {
		asked.length = 0;
		expect(await served.call(`shop.${name}`, { input: 'x' })).toEqual(FAILED);
		const run = await served.nextRun('webhook');
		expect([run.status, said(run)]).toEqual(['error', expect.stringMatching(reason)]);
		expect(run.runData).not.toHaveProperty('Reply');
		expect(asked.length).toBeLessThan(2);
	});

	test('a retry of a failed call runs its tool again', async () => {
		await served.call('shop.broken');
		const { id } = await served.nextRun('webhook');
		asked.length = 0;
		await n8n.editor.request('POST', `/executions/${id}/retry`, { loadWorkflow: false });
		expect([(await served.nextRun('retry')).status, asked]).toEqual(['error', ['broken']]);
	});

	test('an input that does not fit is explained', async () => {
		expect(await served.call('shop.get_order', { id: 'five' })).toEqual([
			422,
			{ message: 'The input does not fit. id: Expected number, received string' },
		]);
		expect((await served.nextRun('webhook')).status).toBe('error');
	});

	test('a call that is stopped fails', async () => {
		const calling = served.call('shop.slow');
		await until('the request', () => asked.includes('slow'));
		const [{ id }] = await n8n.editor.executionsOf(served.id);
		await n8n.editor.request('POST', `/executions/${id}/stop`);
		expect(await calling).toEqual(FAILED);
	});

	test('a wrong or moved token starts no execution', async () => {
		const before = (await n8n.editor.executionsOf(served.id)).length;
		const { url } = served.tool('shop.depot_get_stock').implementation;
		const changes = [
			{ token: '' },
			{ token: '0'.repeat(64) },
			{ customer: 'b' },
			{ spaceId: n8n.api.space('staging') },
			{ tool: 'Depot_deny' },
			{ node: 'Shout' },
		];
		for (const [[name, value]] of changes.map(Object.entries)) {
			const changed = new URL(url);
			changed.searchParams.set(name, value);
			expect([name, (await post(changed.href, {})).status]).toEqual([name, 401]);
		}
		expect((await post(url, [1])).status).toBe(400);
		expect(await n8n.editor.executionsOf(served.id)).toHaveLength(before);
	});

	test('Sync and Export leave its tools alone, and Get hides the token', async () => {
		const sync = {
			operation: 'sync',
			namespace: 'shop',
			deleteMissing: true,
			name: 'own',
			url: siteUrl,
		};
		expect((await n8n.runNode(sync)).output('BCTRL')).toMatchObject([{ name: 'shop.own' }]);
		const exported = await n8n.runNode({ operation: 'export', namespace: 'shop' });
		expect(exported.saved).not.toContain('shop.shout');
		const got = await n8n.runNode({
			operation: 'get',
			tool: byName('shop.shout'),
			simplify: false,
		});
		expect(got.output('BCTRL')[0].implementation.url).toContain('token=hidden');
	});

	test('an MCP server that is down deletes nothing, and fails only its own tools', async () => {
		mcp.close();
		n8n.api.requests = [];
		const run = await served.republish((workflow) => {
			Object.assign(named(workflow, 'Server'), { retryOnFail: false, onError: 'stopWorkflow' });
			detach(workflow, 'Throw');
		});
		expect(said(run)).toContain('Depot');
		expect(n8n.api.writes).toEqual([]);
		expect(await served.call('shop.depot_get_stock')).toEqual(FAILED);
		expect(await served.call('shop.double')).toEqual([200, { twice: 14 }]);
		expect(await served.call('shop.throw')).toEqual([
			422,
			{ message: 'The workflow no longer has this tool' },
		]);
		await n8n.editor.unpublish(served.id);
	});
});

test('it plans in the editor, follows edits, and touches only its own tools', async () => {
	const { api, editor } = n8n;
	const { agent } = api.agents.create('clerk', api.space());
	const bystander = api.seed('desk.other');
	const workflow = serving(
		'desk',
		[echoTool('Écho'), codeTool('Old', 'return "old"')],
		setTools('clerk'),
	);

	const dry = await n8n.run(workflow);
	expect(dry.output('Server')).toMatchObject(Array(2).fill({ action: 'created', dryRun: true }));
	expect(dry.output('Set Tools')).toMatchObject([{ dryRun: true }]);
	expect(dry.runData.Server[0].hints[0].message).toContain('publish the workflow');
	expect([api.stored('desk.echo'), agent.latestVersion]).toEqual([[], 1]);

	const served = new Served(n8n);
	await served.publish(workflow);
	expect(agent.version.tools).toHaveLength(2);
	const { id, implementation } = served.tool('desk.echo');

	const edited = await served.republish((each) => {
		Object.assign(named(each, 'Old').parameters, { description: 'New', jsCode: 'return "new"' });
	});
	expect(actions(edited).sort()).toEqual(['unchanged desk.echo', 'updated desk.old']);
	expect(await served.call('desk.old')).toEqual([200, { text: 'new' }]);

	const last = await served.republish((each) => {
		detach(each, 'Old');
		named(each, 'Server').parameters.options = { tokenVersion: 2, timeoutMs: 9000 };
	});
	expect(actions(last)).toEqual(['updated desk.echo', 'deleted desk.old']);
	expect(JSON.stringify(last.runData)).not.toMatch(TOKEN);
	expect([agent.version.tools, served.tool('desk.other')]).toEqual([[id], bystander]);
	expect(served.tool('desk.echo').implementation.timeoutMs).toBe(9000);
	expect((await post(implementation.url, { text: 'hi' })).status).toBe(401);
	expect(await served.call('desk.echo', { text: 'hi' })).toEqual([200, { got: 'hi' }]);

	const copy = await new Served(n8n).publish(serving('desk', [echoTool('Echo')]));
	expect(said(copy)).toContain(
		`'Echo' would be "desk.echo", but a tool of that name points elsewhere`,
	);
	await editor.unpublish(served.id);
});

test("a detached node's tool stays with an Agent that needs approval, until that is given", async () => {
	const { api, editor } = n8n;
	const served = new Served(n8n);
	await served.publish(serving('held', [echoTool('Kept'), echoTool('Old')]));
	const tools = ['held.kept', 'held.old'].map((name) => served.tool(name).id);
	const settings = { tools, requireApprovalForPromotion: true };
	const { agent } = api.agents.create('careful', api.space(), settings);

	const refused = await served.republish((each) => detach(each, 'Old'));
	expect(said(refused)).toMatch(/"careful" needs approval.*'Approve New Version'/);
	expect(agent.version.tools).toEqual(tools);

	await served.republish((each) => {
		named(each, 'Server').parameters.options = { approve: true };
	});
	expect([agent.version.tools, served.tool('held.old')]).toEqual([[tools[0]], undefined]);
	await editor.unpublish(served.id);
});

test('as a sub-workflow of a run in the editor, it only plans', async () => {
	const start = builtIn('In', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
	const server = toolServer({ namespace: 'inner', options: { subaccount: byId(SUBACCOUNT) } });
	const inner = await n8n.add(withTools(chain(start, server), [echoTool('Echo')]));
	const run = await n8n.run(
		chain(manualTrigger(), builtIn('Inner', 'executeWorkflow', 1.2, { workflowId: byId(inner) })),
	);
	const { id: spaceId } = n8n.api.state.spaces.find((each) => each.subaccountId === SUBACCOUNT)!;
	expect(run.output('Inner')).toMatchObject([{ name: 'inner.echo', dryRun: true, spaceId }]);
});

const review = () =>
	withTools(
		serving('no', [builtIn('Ask first', 'slackHitlTool', 2.3)]),
		[echoTool('Pay')],
		'Ask first',
	);

test.each<[string, () => Json, RegExp]>([
	[
		'two names',
		() => serving('no', [echoTool('Get order'), echoTool('getOrder')]),
		/'getOrder' and 'Get order'|'Get order' and 'getOrder'/,
	],
	[
		'a name that would lose a letter',
		() => serving('no', [echoTool('Søk')]),
		/'Søk' cannot be.*a to z/,
	],
	[
		'a long description',
		() => serving('no', [codeTool('Wordy', '', { description: 'x'.repeat(2001) })]),
		/'Wordy' > 'Description' is longer than 2000/,
	],
	[
		'inputs that are no object',
		() =>
			serving('no', [
				codeTool('Odd', '', {
					specifyInputSchema: true,
					schemaType: 'manual',
					inputSchema: '{"type":"string"}',
				}),
			]),
		/'Odd' has inputs of a kind/,
	],
	['human review', review, /'Ask first' is a human review/],
	[
		'two items for one Space',
		() => chain(onPublishing(), items({}, {}), toolServer({ namespace: 'no' })),
		/'Space' is the same, in items 0, 1/,
	],
	[
		'a tool that continues on error',
		() => serving('no', [{ ...echoTool('Echo'), onError: 'continueRegularOutput' }]),
		/'Echo' would hide its failures/,
	],
	...['$json.crm', '$json.customer', "$('Rows').item.json.crm"].map(
		(dragged): [string, () => Json, RegExp] => [
			`a tool that reads ${dragged}`,
			() => {
				const server = chain(onPublishing(), items({ crm: 7 }), toolServer({ namespace: 'no' }));
				return withTools(server, [httpTool('Orders', `order?for={{ ${dragged} }}`)]);
			},
			/'Orders' reads .*which a call does not have/,
		],
	),
])('%s: refused', async (_name, workflow, reason) => {
	expect(said(await n8n.run(workflow()))).toMatch(reason);
});

test('an API key from an expression is refused, as a call could not resolve it', async () => {
	const key = { ...n8n.api.credential, apiKey: `={{ "${n8n.api.credential.apiKey}" }}` };
	const bctrlApi = await n8n.editor.addCredential('Expression', 'bctrlApi', key);
	const server = { ...toolServer({ namespace: 'no' }), credentials: { bctrlApi } };
	expect(said(await n8n.run(chain(onPublishing(), server)))).toContain("needs a fixed 'API Key'");
	await n8n.editor.request('DELETE', `/credentials/${bctrlApi.id}`);
});

test('a private address is explained, without the token', async () => {
	const served = new Served(n8n);
	n8n.api.refusesPrivateUrls = true;
	const run = await served.publish(serving('private', [echoTool('Echo')]));
	n8n.api.refusesPrivateUrls = false;
	expect(said(run)).toMatch(/needs a public webhook URL.*WEBHOOK_URL.*token=hidden/);
	await n8n.editor.unpublish(served.id);
});

test('a schema comes back from MCP Client Tool as it was', async () => {
	const maybe = (fixed: Json, optional: Json) =>
		fc.record(optional, { requiredKeys: [] }).map((some) => ({ ...fixed, ...some }));
	const [low, high] = [fc.integer({ min: 0, max: 4 }), fc.integer({ min: 5, max: 99 })];
	const description = fc.constantFrom('A {word}', 'Größe');
	const formats = ['email', 'uri', 'uuid', 'date-time', 'date', 'time', 'duration', 'ipv4', 'ipv6'];
	const { object } = fc.letrec<Json>((tie) => ({
		any: fc.oneof(
			{ maxDepth: 3 },
			tie('simple'),
			tie('object'),
			maybe({ type: 'array' }, { minItems: low, maxItems: high, description }).chain((list) =>
				tie('any').map((entry) => ({ ...list, items: entry })),
			),
			fc.record({ type: fc.constant('object'), additionalProperties: tie('any') }),
			fc.record({ anyOf: fc.tuple(tie('any'), tie('any')) }),
			fc.record({ allOf: fc.tuple(tie('object'), tie('object')) }),
		),
		simple: fc.oneof(
			maybe({ type: 'string' }, { minLength: low, maxLength: high, description }),
			maybe(
				{ type: 'string' },
				{ format: fc.constantFrom(...formats), pattern: fc.constant('^\\d+$') },
			),
			maybe(
				{ type: 'string', enum: ['red', 'green'] },
				{ default: fc.constant('red'), description },
			),
			maybe({ type: 'integer' }, { minimum: low, exclusiveMaximum: high, default: fc.constant(4) }),
			maybe({ type: 'number' }, { exclusiveMinimum: low, maximum: high, multipleOf: high }),
			maybe({ type: 'boolean' }, { default: fc.boolean() }),
			fc.constantFrom({ type: 'null' }, { const: 3 }),
		),
		object: fc
			.tuple(
				fc.dictionary(fc.constantFrom('id', 'type', 'a b', 'größe'), tie('any'), { maxKeys: 4 }),
				fc.subarray(['id', 'type']),
				maybe({ type: 'object' }, { additionalProperties: fc.constant(false), description }),
			)
			.map(([properties, some, rest]: Json[]) => ({
				...rest,
				properties,
				// n8n's agent may leave out a field that has a default.
				required: Object.keys(properties).filter(
					(name) => some.includes(name) && !JSON.stringify(properties[name]).includes('default'),
				),
			})),
	}));
	const schemas: Json[] = JSON.parse(JSON.stringify(fc.sample(object, { seed: 32, numRuns: 150 })));
	const mcp = await startMcpServer(
		schemas.map((inputSchema, at) => ({ name: `n${at}`, inputSchema })),
	);
	const served = new Served(n8n);
	await served.publish(serving('trip', [mcpTool('M', mcp.url)])).finally(mcp.close);
	await n8n.editor.unpublish(served.id);

	for (const [at, schema] of schemas.entries()) {
		expect(served.tool(`trip.m_n${at}`).inputSchema).toEqual({
			additionalProperties: false,
			...schema,
		});
	}
});

describe('in the editor', () => {
	const editor = useEditor(n8n);

	async function pick(search: string, row = search) {
		await editor.find('node-creator-search-bar').fill(search);
		// The list is redrawn a moment later.
		await editor.page.waitForTimeout(900);
		await editor.find('item-iterator-item').filter({ hasText: row }).first().click();
	}

	test("the manual's steps lead from an empty canvas to a tool", async () => {
		const { page } = editor;
		const plusOf = (type: string) =>
			page.locator(`[data-connection-type=${type}] [data-test-id=canvas-handle-plus]`).first();
		await editor.openWorkflow();
		await editor.find('canvas-plus-button').click();
		await pick('n8n Trigger', 'n8n');

		await editor
			.find('item-iterator-item')
			.filter({ hasText: 'On workflow published' })
			.first()
			.click();
		await editor.field('events').click();
		for (const event of [/Updated/, /Started/])
			await page.getByRole('option', { name: event }).click();
		await editor.closeNode();

		await plusOf('main').click();
		await pick('BCTRL Tool Server');
		await page.getByText('Add to workflow').click();
		await editor.type('namespace', 'built');
		await editor.closeNode();

		await plusOf('ai_tool').click();
		await editor.find('item-iterator-item').filter({ hasText: 'Calculator' }).click();
		await page.waitForTimeout(900);
		await page.keyboard.press('Escape');
		await editor.find('zoom-to-fit').click();
		await plusOf('ai_tool').click();
		await pick('HTTP Request Tool');
		await editor.type('toolDescription', 'Reads a page');
		await editor.field('url').hover();
		await editor.find('from-ai-override-button').first().click();
		await editor.closeNode();

		await editor.find('execute-workflow-button').click();
		await page.getByText('Workflow executed successfully').waitFor();
		await editor.openNode('BCTRL Tool Server');
		await editor.outputShows('Dry run: nothing was written');
		await editor.closeNode();

		await editor.find('workflow-open-publish-modal-button').click();
		await editor.find('workflow-publish-button').click();
		const served = new Served(n8n);
		await until('the tool', () => served.tool('built.http_request'));
		expect(await served.call('built.http_request', { URL: `${siteUrl}/page?a=1` })).toEqual([
			200,
			{ a: '1' },
		]);
	});
});

test("the example goes from publishing to a task's result, and works after a restart and with a new key", async () => {
	const served = new Served(n8n);
	n8n.api.agents.create('assistant', n8n.api.space());
	await served.publish(example('serve-attached-tools'));
	const task = await n8n.runNode({
		...{ resource: 'task', operation: 'run', agent: byName('assistant') },
		...{ instruction: 'When is it due?', options: { data: '{ "ordered": "2027-03-01" }' } },
	});
	expect(JSON.stringify(task.output('BCTRL')[0].result)).toContain('2027-03-04');

	await n8n.restart();
	expect((await served.nextRun()).output('Tool Server')).toMatchObject(
		Array(3).fill({ action: 'unchanged' }),
	);
	expect(await served.call('store.calculator', { input: '6 * 7' })).toEqual([200, { text: '42' }]);

	const data = { ...n8n.api.credential, apiKey: `Bearer ${n8n.api.credential.apiKey}` };
	const path = `/credentials/${n8n.credential.id}`;
	await n8n.editor.request('PATCH', path, { name: 'Stand-in', type: 'bctrlApi', data });
	await until(
		'the old token to fail',
		async () => (await served.call('store.calculator'))[0] === 401,
		15_000,
	);
	await n8n.editor.unpublish(served.id);
	await n8n.editor.publish(served.id);
	await served.nextRun();
	expect(await served.call('store.calculator', { input: '1' })).toEqual([200, { text: '1' }]);
}, 240_000);
