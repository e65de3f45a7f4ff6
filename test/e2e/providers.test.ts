import { agentWorkflow, CHAT_MODELS } from '../../harness/agents';
import { startScriptedModel } from '../../harness/scriptedModel';
import type { Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { manualTrigger, node } from '../../harness/workflows';
import { asModelGives, generatedSchemas, untold } from '../support/generatedSchemas';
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
		expect(SAMPLES.flatMap((each, at) => untold(each, offered(at)))).toEqual([]);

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
