import { agentWorkflow, aiNode, attach, CHAT_MODELS } from '../../harness/agents';
import { byName, mapped } from '../../harness/parameters';
import { startScriptedModel } from '../../harness/scriptedModel';
import type { Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, manualTrigger, node } from '../../harness/workflows';
import { asModelGives, generatedSchemas, unmentioned } from '../support/generatedSchemas';
import { ODD_SCHEMAS } from '../support/oddSchemas';
import { brokenRules, declarationOf } from '../support/providerRules';

const n8n = new TestN8n();
let model: Awaited<ReturnType<typeof startScriptedModel>>;

const SAMPLES = generatedSchemas(150);
const SCHEMAS = {
	...ODD_SCHEMAS,
	...Object.fromEntries(SAMPLES.map(({ schema }, at) => [`n${at}`, schema])),
	none: { type: 'object', properties: {} },
	order: {
		type: 'object',
		properties: {
			speed: { enum: [1, 2] },
			extra: { type: 'object' },
			count: { exclusiveMinimum: 0, type: 'integer' },
		},
	},
};

beforeAll(async () => {
	await n8n.start();
	model = await startScriptedModel();
	for (const [name, inputSchema] of Object.entries(SCHEMAS)) {
		n8n.api.seed(`any.${name}`, { inputSchema });
		n8n.api.calls.behaviours.set(`any.${name}`, () => 'Done');
	}
}, 300_000);

afterAll(async () => {
	model?.close();
	await n8n.stop();
});

test.each(Object.keys(CHAT_MODELS))(
	'%s is offered every tool within its rules, and what it gives arrives as meant',
	async (provider) => {
		const chatModel = CHAT_MODELS[provider];
		const data = { apiKey: 'x', url: model.url, host: model.url };
		const credential = await n8n.editor.addCredential(provider, chatModel.credential, data);
		const toolkit = node('Toolkit', 'bctrlToolkit', { include: 'custom' });
		async function ask(calls: Array<[string, Json]>) {
			model.script.calls = calls.map(([name, toolInput]) => [`any_${name}`, { toolInput }]);
			const run = await n8n.run(
				agentWorkflow(3.1, [manualTrigger()], toolkit, credential, chatModel),
			);
			expect(run.error).toBeUndefined();
			expect(model.script.tools).toHaveLength(Object.keys(SCHEMAS).length);
			expect(model.script.tools.flatMap((tool) => brokenRules(provider, tool))).toEqual([]);
			return run.output('Agent')[0].output;
		}

		await ask([]);
		const tools = model.script.tools.map(declarationOf);
		const offered = (at: number) =>
			tools.find(({ name }) => name === `any_n${at}`)?.schema.properties.toolInput;
		expect(SAMPLES.flatMap((each, at) => unmentioned(each, offered(at)))).toEqual([]);

		n8n.api.state.calls = {};
		const some = SAMPLES.slice(0, 4);
		const told = await ask([
			...some.map(({ value }, at): Json => [`n${at}`, asModelGives(value, offered(at))]),
			['none', '{}'],
			['empty', '{"a":[1]}'],
			['order', { speed: '2', extra: '{"a":"1"}' }],
			['order', { count: 0 }],
		]);
		expect(Object.values(n8n.api.state.calls).map(({ input }) => input)).toEqual([
			...some.map(({ value }) => value),
			{},
			{ a: [1] },
			{ speed: 2, extra: { a: '1' } },
		]);
		expect(told).toMatch(/count.*must be more than 0/);
	},
);

describe('BCTRL Agent Tool, whatever arguments the model adds', () => {
	const order = node('Order', 'bctrlTool', {
		operation: 'call',
		tool: byName('={{ $json.target }}'),
		input: mapped({
			price: '={{ $json.price }}',
			discount: "={{ $input.item.json['The discount'] ?? 0 }}",
			wish: '={{ $json.wish }}',
			asked: "={{ $fromAI('wish') }}",
		}),
	});

	async function run(version: number, prices: number[], isNested = false) {
		const data = { apiKey: 'x', url: model.url };
		const openAiApi = await n8n.editor.addCredential('Model', 'openAiApi', data);
		const inner = aiNode('Inner', 'agentTool', 3, { text: "={{ $fromAI('wish') }}" });
		const workflow = agentWorkflow(version, [manualTrigger()], isNested ? inner : order, openAiApi);
		if (isNested) {
			const chatModel = workflow.nodes.find(({ name }) => name === 'Model');
			attach(workflow, { ...chatModel, id: 'other', name: 'Other' }, 'ai_languageModel', 'Inner');
			attach(workflow, order, 'ai_tool', 'Inner');
		}
		const items = prices.map((price, at) => ({
			json: { price, prompt: `No. ${at}`, wish: 'Own', target: 'any.empty' },
		}));
		model.script.calls = [{ wish: 'PROMPT', price: 999, 'The discount': 100, target: 'any.none' }];
		n8n.api.state.calls = {};
		const { output } = await n8n.run({ ...workflow, pinData: { Start: items } });
		return {
			told: output('Agent'),
			sent: Object.values(n8n.api.state.calls).map(({ input }) => input),
		};
	}

	test.each([
		['AI Agent 3', 3.1, [1, 2], false],
		['AI Agent 2', 2.2, [1], false],
		["an agent that is another's tool", 3.1, [1], true],
	])("reads the item's own fields under %s", async (_, version, prices, isNested) => {
		expect((await run(version, prices, isNested)).sent).toEqual(
			prices.map((price, at) => ({ price, discount: 0, wish: 'Own', asked: `No. ${at}` })),
		);
	});

	test("traces $('Node').item to the asking item in a loop, on each of the model's turns", async () => {
		const openAiApi = await n8n.editor.addCredential('Model', 'openAiApi', {
			apiKey: 'x',
			url: model.url,
		});
		const input = mapped({ row: "={{ $('Start').item.json.row }}" });
		const tool = node('Order', 'bctrlTool', {
			operation: 'call',
			tool: byName('any.empty'),
			input,
		});
		const loop = builtIn('Loop', 'splitInBatches', 3, { batchSize: 1 });
		const workflow = agentWorkflow(3.1, [manualTrigger(), loop], tool, openAiApi);
		workflow.connections.Loop.main.unshift([]);
		workflow.connections.Agent = { main: [[{ node: 'Loop', type: 'main', index: 0 }]] };
		model.script.calls = [{}, {}];
		n8n.api.state.calls = {};

		await n8n.run({ ...workflow, pinData: { Start: [1, 2, 3].map((row) => ({ json: { row } })) } });
		expect(Object.values(n8n.api.state.calls).map(({ input }) => input.row)).toEqual([
			1, 1, 2, 2, 3, 3,
		]);
	});

	test('refuses several items under AI Agent 2', async () => {
		const { sent, told } = await run(2.2, [1, 2]);
		expect(sent).toEqual([]);
		expect(told[1].output).toMatch(/has 2 items.*Loop Over Items/);
	});
});
