import { agentWorkflow, aiNode, attach } from '../../harness/agents';
import { example } from '../../harness/examples';
import { mcpClient } from '../../harness/mcpClient';
import { until } from '../../harness/n8n/service';
import { byId, byName, callWithJson } from '../../harness/parameters';
import { startScriptedModel } from '../../harness/scriptedModel';
import { ACCESS_MARKER } from '../../harness/stand-in/browserState';
import type { Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { chain, manualTrigger, node } from '../../harness/workflows';
import { useEditor } from '../support/editor';
import { first, outage } from '../support/faults';
import { ODD_SCHEMAS } from '../support/oddSchemas';

const n8n = new TestN8n();
let model: Awaited<ReturnType<typeof startScriptedModel>>;
let openAiApi: Json;

const ORDER = {
	type: 'object',
	properties: {
		sku: { type: 'string', description: 'The article' },
		count: { type: 'integer', default: 1 },
		speed: { oneOf: [{ const: 'slow', title: 'By ship' }, { const: 'fast' }] },
		size: { type: 'string', enum: ['S', 'M'] },
		to: { $ref: '#/$defs/address', description: 'Where it goes' },
		tool: { type: 'string' },
		note: { type: 'string' },
	},
	required: ['sku', 'to'],
	$defs: { address: { properties: { city: { type: 'string' } }, required: ['city'] } },
};
const ORDERED = { sku: 'A1', to: { city: 'Faro' } };
const RETRYING = { retryOnFail: true, waitBetweenTries: 1 };
const BROWSING = ['browser.pages.open', 'stagehand.extract', 'computer.use'];

beforeAll(async () => {
	await n8n.start();
	model = await startScriptedModel();
	openAiApi = await n8n.editor.addCredential('Model', 'openAiApi', { apiKey: 'x', url: model.url });
	n8n.api.seed('shop.order', { description: 'Orders {an} article', inputSchema: ORDER });
	n8n.api.calls.behaviours.set('shop.order', (input) => input);
	n8n.api.seed('shop.report');
	n8n.api.calls.behaviours.set('shop.report', () => 'x'.repeat(30_000));
	for (const [name, inputSchema] of Object.entries(ODD_SCHEMAS)) {
		n8n.api.seed(`odd.${name}`, { inputSchema });
	}
}, 300_000);

beforeEach(() => {
	Object.assign(n8n.api, { requests: [], intercept: () => {} });
	n8n.api.state.browsers.splice(2);
	n8n.api.browsers.named('checkout').pages = [];
});

afterAll(async () => {
	model?.close();
	await n8n.stop();
});

const toolkit = (parameters: Json) => node('Toolkit', 'bctrlToolkit', parameters);
const call = (name: string, toolInput: Json = {}) => [name, { toolInput }];
const offered = () => model.script.tools.map((tool) => tool.function);
const callsMade = () => n8n.api.writes.filter(({ path }) => path.endsWith('/calls'));
const browsersAreDeleted = async (count: number) => {
	await until('the clean-up', () => n8n.api.browsers.created.every((each) => each.isDeleted));
	expect(n8n.api.browsers.created).toHaveLength(count);
};

describe.each([3.1, 2.2])('under AI Agent %s', (version) => {
	const workflowOf = (tool: Json, items: Json[] = [{}]) => ({
		...agentWorkflow(version, [manualTrigger()], tool, openAiApi),
		pinData: { Start: items.map((json) => ({ json })) },
	});

	async function ask(tool: Json, calls: Json[], items?: Json[]) {
		model.script.calls = calls;
		const run = await n8n.run(workflowOf(tool, items));
		expect(run.error).toBeUndefined();
		return { ...run, told: run.output('Agent').map(({ output }) => output.split('\n')) };
	}

	test('the model sees every description, argument, enum and default, whatever other schemas hold', async () => {
		const url = `https://n8n.example.com/webhook-test/1/webhook?token=${'a'.repeat(64)}`;
		// What a test of the Tool Trigger leaves is not offered.
		const { id } = n8n.api.seed('shop.quote.test-3fa91c', {
			implementation: { type: 'webhook', url },
		});
		await ask(toolkit({ include: 'custom' }), []);
		n8n.api.tools.delete(n8n.api.state.tools[id]);
		const order = offered().find(({ name }) => name === 'shop_order');

		expect(offered()).toHaveLength(Object.keys(ODD_SCHEMAS).length + 2);
		expect(order).toMatchObject({
			description: 'Orders {an} article',
			parameters: { required: ['toolInput'] },
		});
		expect(order.parameters.properties.toolInput).toMatchObject({
			properties: {
				sku: { type: 'string', description: 'The article' },
				count: { type: 'integer', description: '(default: 1)' },
				speed: { enum: ['slow', 'fast'], description: expect.stringContaining('By ship') },
				size: { enum: ['S', 'M'] },
				to: { description: 'Where it goes', required: ['city'] },
			},
			required: ['sku', 'to'],
		});
	});

	test("only the model's arguments reach a tool, errors come back as text, and each call is logged", async () => {
		const { told, runData } = await ask(
			toolkit({ include: 'custom', namespace: '={{ $json.shop }}' }),
			[
				call('shop_order', { ...ORDERED, count: '3', tool: 'hammer' }),
				['shop_order', {}],
				['shop_order', { toolInput: ORDERED, shop: 'odd' }],
				call('shop_order', { ...ORDERED, size: 'XL' }),
				call('shop_order', { ...ORDERED, colour: 'red' }),
				call('shop_report'),
			],
			[{ shop: 'shop', note: 'private', toolInput: { ...ORDERED, note: 'private' } }],
		);

		expect(callsMade().map(({ body }) => JSON.parse(String(body)).input)).toEqual([
			{ ...ORDERED, count: 3, tool: 'hammer' },
			{},
		]);
		expect(told[0]).toEqual([
			expect.stringContaining('{"result":{"sku":"A1"'),
			expect.stringMatching(/must all be inside.*Call it again/),
			expect.stringMatching(/must all be inside.*Call it again/),
			expect.stringMatching(/size.*XL.*S.*M/),
			expect.stringMatching(/colour.*The tool's fields are/),
			expect.stringContaining('first 20000 of its 30000 characters'),
		]);
		expect(
			runData.Toolkit.map(({ inputOverride }) => inputOverride.ai_tool[0][0].json.tool),
		).toEqual([...Array(5).fill('shop_order'), 'shop_report']);
		expect(runData.Toolkit.map(({ executionStatus }) => executionStatus)).toEqual([
			'success',
			...Array(4).fill('error'),
			'success',
		]);
		expect(n8n.api.requests.filter(({ path }) => path === '/v1/tools')).toHaveLength(1);
	});

	test('one temporary browser serves all items, each on its own page', async () => {
		const urls = ['https://example.com/a', 'https://example.com/b'].slice(version < 3 ? 1 : 0);
		const { told, saved, runData } = await ask(
			toolkit({ tools: BROWSING }),
			[
				call('browser_pages_open', { url: 'PROMPT' }),
				call('stagehand_extract', { instruction: 'Price' }),
				call('computer_use', { action: 'screenshot' }),
			],
			urls.map((prompt) => ({ prompt })),
		);

		const read = runData.Toolkit.flatMap(({ data }) => data.ai_tool[0][0].json.result.value ?? []);
		expect(read.map(({ url }) => url)).toEqual(urls);
		expect(told[0][2]).toMatch(/cannot pass an image/);
		expect(saved).not.toMatch(new RegExp(`${ACCESS_MARKER}|${btoa('A picture')}`));
		await browsersAreDeleted(1);
	});

	test('Stop cancels the call, and deletes the browser', async () => {
		n8n.api.calls.behaviours.set('stagehand.act', () => new Promise(() => {}));
		model.script.calls = [call('stagehand_act', { instruction: 'Wait' })];
		const id = await n8n.add(workflowOf(toolkit({ tools: ['stagehand.act'] })));
		const execution = await n8n.editor.start(id, 'Start');
		await until('the call', () => callsMade().some(({ path }) => !path.includes('pages.list')));
		await n8n.editor.request('POST', `/executions/${execution}/stop`);

		await browsersAreDeleted(1);
		await until('the cancel', () => n8n.api.writes.some(({ path }) => path.endsWith('/cancel')));
	});
});

describe('under the newest agent', () => {
	const run = async (tool: Json, calls: Json[] = []) => {
		model.script.calls = calls;
		return await n8n.run(agentWorkflow(3.1, [manualTrigger()], tool, openAiApi));
	};

	test.each([
		[{ tools: '={{ [] }}' }, /'Tool Names or IDs' is empty/],
		[{ tools: ['shop.order', 'shop.ordr'] }, /no tool named "shop.ordr"/],
		[{ include: 'custom', namespace: '={{ $json.nmae }}' }, /'Namespace' has an expression/],
		[{ include: 'custom', space: byId('staging') }, /The Space has no custom tool/],
		[{ tools: BROWSING, options: { browser: byName('chekout') } }, /no browser "chekout"/],
		[{ tools: BROWSING, options: { browser: byId(`br_u${'a'.repeat(22)}`) } }, /no browser "br_/],
	])('a mistake in the node fails the run: %j', async (parameters, message) => {
		const { error } = await run(toolkit(parameters));
		expect(`${error.message} ${error.description}`).toMatch(message);
	});

	test('Retry On Fail repeats no call whose reply was lost', async () => {
		const before = Object.keys(n8n.api.state.calls).length;
		n8n.api.intercept = first(outage('lose'));
		const retrying = { ...toolkit({ tools: ['shop.order'] }), ...RETRYING };
		const { output } = await run(retrying, [call('shop_order', ORDERED)]);

		expect(JSON.parse(output('Agent')[0].output)).toEqual([{ result: ORDERED }]);
		expect(Object.keys(n8n.api.state.calls)).toHaveLength(before + 1);
	});
});

describe('with several items', () => {
	const URLS = ['a', 'b', 'c'].map((name) => `https://example.com/${name}`);
	const OPEN = call('browser_pages_open', { url: 'PROMPT' });
	const READ = call('stagehand_extract', { instruction: 'PROMPT' });
	const SHOOT = call('computer_use', { action: 'screenshot' });
	const browser = byName('checkout');
	const start = (more = {}) => node('Browser', 'bctrl', { resource: 'browser', ...more });

	/** Each item's prompt is its URL. Gives what the calls read, as pairs of the item and the page. */
	async function ask(
		version: number,
		before: Json[],
		tool: Json,
		calls: Json[],
		items: Json[] = [],
	) {
		model.script.calls = calls;
		n8n.api.state.calls = {};
		const workflow = agentWorkflow(version, [manualTrigger(), ...before], tool, openAiApi);
		Object.assign(workflow.nodes.find(({ name }) => name === 'Agent').parameters, {
			text: "={{ $('Start').item.json.url }}",
			options: { batching: { batchSize: 3 } },
		});
		const pinned = URLS.map((url, at) => ({ json: { url, ...items[at] } }));
		const run = await n8n.run({ ...workflow, pinData: { Start: pinned } });
		const results = Object.values<Json>(n8n.api.state.calls).map(({ result }) => result);
		return {
			...run,
			failure: run.error && `${run.error.message} ${run.error.description}`,
			read: results
				.flatMap((result) => (result?.value ? [Object.values(result.value)] : []))
				.sort(),
			seen: results
				.flatMap((result) =>
					result?.image ? [...(/https:\S+$/.exec(atob(result.image.data)) ?? [])] : [],
				)
				.sort(),
		};
	}
	const OWN = URLS.map((url) => [url, url]);

	test('equal items in a batch keep their own pages', async () => {
		const tool = toolkit({ tools: BROWSING, options: { browser } });
		const { read, seen } = await ask(3.1, [start({ browser })], tool, [OPEN, SHOOT, READ]);
		expect([read, seen]).toEqual([OWN, URLS]);
	});

	test('an item keeps the browser and the page of earlier nodes', async () => {
		const options = { browser: byId("={{ $('Browser').item.json.browser.id }}") };
		const pageUrl = "={{ $('Start').item.json.url }}";
		const open = node(
			'Open',
			'bctrl',
			callWithJson('computer.use', {
				inputJson: '{"action":"scroll"}',
				options: { ...options, pageUrl },
			}),
		);
		for (const first of [start(), start({ browser })]) {
			expect(
				(await ask(3.1, [first, open], toolkit({ tools: BROWSING, options }), [READ])).read,
			).toEqual(OWN);
		}
	});

	test("Agent Tool keeps a model on its item's page", async () => {
		const form = callWithJson("={{ $fromAI('name') }}", {
			inputJson: "={{ $fromAI('input', '', 'json') }}",
			options: { browser },
		});
		const calls = [
			{ name: 'browser.pages.open', input: { url: 'PROMPT' } },
			{ name: 'stagehand.extract', input: { instruction: 'PROMPT' } },
		];
		const newest = await ask(3.1, [], node('Tool', 'bctrlTool', form), calls);
		expect(newest.read).toEqual(OWN);
		expect(newest.output('Agent')[0].output).toMatch(/"page":\{"id":"page_/);
	});

	test('AI Agent 2 is refused, and so are other tools for each item', async () => {
		const items = ['shop', 'odd', 'shop'].map((namespace) => ({ namespace }));
		const byNamespace = toolkit({ include: 'custom', namespace: '={{ $json.namespace }}' });
		expect((await ask(2.2, [], byNamespace, [], items)).failure).toMatch(/has 3 items.*Loop Over/);
		expect((await ask(3.1, [], byNamespace, [], items)).failure).toMatch(/items differ/);
	});

	test('a credential is read for each item, and all must name one subaccount', async () => {
		const subaccountId = '={{ $json.customer }}';
		const bctrlApi = await n8n.editor.addCredential('By customer', 'bctrlApi', {
			...n8n.api.credential,
			subaccountId,
		});
		const tool = { ...toolkit({ tools: BROWSING }), credentials: { bctrlApi } };
		const [one, two] = ['acme', 'globex'];
		const run = async (...customers: string[]) =>
			await ask(
				3.1,
				[],
				tool,
				[OPEN, READ],
				customers.map((customer) => ({ customer })),
			);

		expect((await run(one, '', two)).failure).toMatch(/'Subaccount ID' is .* gives no value/);
		expect((await run(one, two, one)).failure).toMatch(/items differ/);
		expect(n8n.api.writes).toEqual([]);
		expect((await run(two, two, two)).read).toEqual(OWN);
		const named = callsMade().map(({ headers }) => headers['bctrl-subaccount-id']);
		expect(new Set(named)).toEqual(new Set([two]));
	});
});

describe('in the editor', () => {
	const editor = useEditor(n8n);

	test('the example runs, and the editor offers tools, keeps them and shows each call', async () => {
		const workflow = example('ai-agent-that-browses');
		const part = (name: string) => workflow.nodes.find((each) => each.name === name);
		part('Model').credentials = { openAiApi };
		part('BCTRL Toolkit').parameters.space = byId("={{ 'main' }}");
		model.script.calls = [
			call('browser_pages_open', { url: 'https://example.com/' }),
			call('stagehand_extract', { instruction: 'The heading' }),
		];
		const id = await n8n.add(workflow);
		await editor.openWorkflow(id);
		await editor.loading('options', async () => await editor.openNode('BCTRL Toolkit'));
		await editor.field('tools').locator('input').first().click();
		await editor.page.getByRole('option', { name: 'shop.order' }).click();
		await editor.closeNode();
		const savedTools = async () =>
			(await n8n.editor.request('GET', `/workflows/${id}`)).nodes.at(-1).parameters.tools;
		await until('the autosave', async () => (await savedTools()).length === 4);

		await editor.openWorkflow(id);
		await editor.loading('options', async () => await editor.openNode('BCTRL Toolkit'));
		await editor.closeNode();
		await editor.find('execute-workflow-button').click();
		const { output } = await n8n.editor.finished(await n8n.editor.nthExecution(id, 1));
		expect(output('Agent')[0].output).toMatch(/The heading.*example.com/);
		expect(offered()).toHaveLength(4);

		await editor.find('logs-overview-header').click();
		const rows = editor.find('logs-overview-body').getByText('BCTRL Toolkit');
		await until('the log', async () => (await rows.count()) === 2);
	});
});

describe('under MCP Server Trigger', () => {
	async function serve(path: string, tool: Json) {
		const trigger = { ...aiNode('MCP', 'mcpTrigger', 2, { path }), webhookId: path };
		await n8n.publish(attach(chain(trigger), tool, 'ai_tool', 'MCP'));
		return await mcpClient(`${n8n.editor.url}/mcp/${path}`);
	}

	test('a client sees and calls the tools, and an error is marked as one', async () => {
		const client = await serve('shop', toolkit({ include: 'custom' }));
		const { tools } = await client.request('tools/list');

		expect(tools).toHaveLength(Object.keys(ODD_SCHEMAS).length + 2);
		expect(tools.find(({ name }) => name === 'shop_order').inputSchema).toMatchObject({
			properties: { toolInput: { properties: { count: { description: '(default: 1)' } } } },
		});
		expect(await client.call('shop_order', ORDERED)).toEqual({
			content: [{ type: 'text', text: JSON.stringify({ result: ORDERED }) }],
		});
		expect(await client.call('shop_order', {})).toMatchObject({
			isError: true,
			content: [{ text: expect.stringContaining('sku') }],
		});
	});

	test('a temporary browser lasts for one call and says so, and a chosen one keeps its page', async () => {
		const url = 'https://example.com/kept';
		const once = await serve('once', toolkit({ tools: BROWSING }));
		const opened = await once.call('browser_pages_open', { url });
		expect(opened.content[0].text).toMatch(/now gone.*choose a 'Browser'/);
		expect(n8n.api.browsers.created).toMatchObject([{ isDeleted: true }]);

		const kept = await serve(
			'kept',
			toolkit({ tools: BROWSING, options: { browser: byName('checkout') } }),
		);
		await kept.call('browser_pages_open', { url });
		const read = await kept.call('stagehand_extract', { instruction: 'Price' });
		expect(read.content[0].text).toContain(url);

		// Nothing tells one client from another, so among several pages the model has to name its own.
		await kept.call('browser_pages_open', { url: 'https://example.com/other' });
		const shoot = async (more = {}) =>
			await kept.call('computer_use', { action: 'screenshot', ...more });
		expect((await shoot()).content[0].text).toMatch(/not clear which page.*"pageId"/);
		await shoot({ pageId: JSON.parse(read.content[0].text).page.id });
		expect(n8n.api.browsers.named('checkout').pages).toMatchObject([{ url, active: true }, {}]);
	});

	test('Browser > Start leaves its browser for the next call', async () => {
		const client = await serve('start', node('Start', 'bctrlTool', { resource: 'browser' }));
		const { content } = await client.request('tools/call', { name: 'Start', arguments: {} });

		expect(content[0].text).toMatch(/br_u/);
		expect(n8n.api.browsers.created).toMatchObject([{ browser: { status: 'running' } }]);
	});
});
