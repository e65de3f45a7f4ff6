import { WorkflowExecute } from 'n8n-core';
import { createRunExecutionData, Workflow } from 'n8n-workflow';

import type { StandIn } from '../../harness/stand-in';
import type { Json } from '../../harness/stand-in/state';
import { additionalData, nodeTypes } from './engine';

/** What a model asks for on each turn, for one item. A toolkit's call has the name under `tool`. */
type Script = (item: Json) => Json[];

const description = {
	name: 'agent',
	version: [2, 3],
	inputs: ['main', { type: 'ai_tool' }],
	outputs: ['main'],
	properties: [],
};

const answers = (told: Json[][]) => [
	told.map((each, item) => ({ json: { told: each }, pairedItem: { item } })),
];

/** As AI Agent 3 does, asks the engine to run the tool, one turn at a time for all items together. */
const agent3 = (script: Script) => ({
	description,
	async execute(this: Json, response: Json) {
		await this.getInputConnectionData('ai_tool', 0);
		const items: Json[] = this.getInputData();
		const { turn = 0, told = items.map(() => []) } = response?.metadata ?? {};
		for (const { action, data } of response?.actionResponses ?? []) {
			told[action.metadata.itemIndex].push(data.data.ai_tool[0][0].json);
		}
		const actions = items.flatMap(({ json }, itemIndex) =>
			script(json)
				.slice(turn, turn + 1)
				.map((input) => ({
					...{ actionType: 'ExecutionNodeAction', nodeName: 'Tool', type: 'ai_tool' },
					...{ id: `call_${turn}_${itemIndex}`, input, metadata: { itemIndex } },
				})),
		);
		return actions.length > 0 ? { actions, metadata: { turn: turn + 1, told } } : answers(told);
	},
});

/** As AI Agent 2 does, calls the tool by itself. */
const agent2 = (script: Script) => ({
	description,
	async execute(this: Json) {
		const told: Json[][] = [];
		for (const { json } of this.getInputData()) {
			const [supplied] = await this.getInputConnectionData('ai_tool', 0);
			const texts: string[] = [];
			for (const { tool, ...args } of script(json)) {
				const called = supplied.tools?.find(({ name }) => name === tool) ?? supplied;
				texts.push(await called.invoke(args));
			}
			told.push(texts);
		}
		return answers(told);
	},
});

/** The variant that n8n derives for agents. */
const asTool = (type: Json): Json =>
	Object.assign(Object.create(type), {
		description: { ...type.description, inputs: [], outputs: ['ai_tool'] },
	});

interface Options {
	version?: 2 | 3;
	items?: Json[];
	/** Settings of the tool's node. */
	node?: Json;
	/** Gives the context that the tool's node runs with, in place of n8n's. */
	alter?(context: Json): Json;
}

/** Runs Start, and then an agent with one tool node, in n8n-core's engine. */
export async function runAgent(
	api: StandIn,
	[type, parameters]: ['bctrlTool' | 'bctrlToolkit', Json],
	script: Script,
	{ version = 3, items = [{}], node, alter = (context) => context }: Options = {},
) {
	const credentials = { bctrlApi: { id: '1', name: 'BCTRL' } };
	const nodes: Json = [
		{ name: 'Start', type: 'passOn' },
		{ name: 'Agent', type: 'agent', typeVersion: version },
		{ name: 'Tool', type: `n8n-nodes-bctrl.${type}`, parameters, credentials, ...node },
	].map((each) => ({ id: each.name, typeVersion: 1, position: [0, 0], parameters: {}, ...each }));
	const connections: Json = {
		Start: { main: [[{ node: 'Agent', type: 'main', index: 0 }]] },
		Tool: { ai_tool: [[{ node: 'Agent', type: 'ai_tool', index: 0 }]] },
	};
	const own = nodeTypes.getByNameAndVersion(nodes[2].type);
	const types: Json = {
		passOn: nodeTypes.getByNameAndVersion('passOn'),
		agent: (version === 3 ? agent3 : agent2)(script),
		[nodes[2].type]: Object.assign(asTool(own), {
			async execute(this: Json) {
				return await own.execute.call(alter(this));
			},
		}),
	};
	const workflow = new Workflow({
		...{ id: '1', nodes, connections, active: false },
		nodeTypes: { getByNameAndVersion: (name: string) => types[name] } as Json,
		settings: { executionOrder: 'v1' },
	});
	const data = { main: [items.map((json) => ({ json }))] };
	const execution = createRunExecutionData({
		executionData: { nodeExecutionStack: [{ node: workflow.nodes.Start, data, source: null }] },
	});
	const run = await new WorkflowExecute(
		additionalData(api.credential, { nodes, connections }),
		'trigger',
		execution,
	).processRunExecutionData(workflow);

	const { error, runData }: Json = run.data.resultData;
	return {
		failure: error && `${error.message} ${error.description}`,
		/** For each item, what its model was told. */
		told: (runData.Agent?.at(-1).data?.main[0] ?? []).map(({ json }) => json.told) as Json[][],
		/** The tool's calls, as under Logs. */
		logs: (runData.Tool ?? []) as Json[],
	};
}
