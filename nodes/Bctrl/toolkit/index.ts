import { NodeConnectionTypes } from 'n8n-workflow';
import type {
	IDataObject,
	IExecuteFunctions,
	INodeExecutionData,
	ISupplyDataFunctions,
	SupplyData,
} from 'n8n-workflow';

import { explained, Problem } from '../problem';
import { agentRequest, askerOf, restoreAgentItem, type Asker } from '../run/asker';
import { Progress } from '../run/progress';
import { RetryRecord } from '../run/retryRecord';
import { fromArguments } from './arguments';
import { callForModel } from './call';
import { offersForAgent } from './supply';

/** n8n knows a toolkit and its tools by their shape, so they need no LangChain class. */
export async function supplyTools(context: ISupplyDataFunctions): Promise<SupplyData> {
	const offers = await explained(context.getNode(), async () => await offersForAgent(context));
	const tools = offers.map(({ name, description, schema }) => ({
		name,
		description,
		schema,
		// AI Agent 2 asks for the tools once for each item, so the context stands for one.
		invoke: async (args?: IDataObject) =>
			await invoke(context, askerOf(context, 0, context), name, args ?? {}),
	}));
	return { response: { tools, getTools: () => tools } };
}

/** How AI Agent 2 and MCP Server Trigger call a tool. It has to write its own entry in the log. */
async function invoke(
	context: ISupplyDataFunctions,
	asker: Asker,
	name: string,
	args: IDataObject,
): Promise<string> {
	const { AiTool } = NodeConnectionTypes;
	const { index } = context.addInputData(AiTool, [[{ json: { ...args, tool: name } }]]);
	try {
		const request = { ...fromArguments(args), name, asker };
		const json = await callForModel(context, request, new Progress());
		context.addOutputData(AiTool, index, [[{ json }]]);
		return JSON.stringify(json);
	} catch (error) {
		const problem = Problem.from(error);
		context.addOutputData(AiTool, index, problem.toNodeError(context.getNode()));
		// By these first words, MCP Server Trigger marks the answer as an error.
		return `There was an error: ${problem.fullText}`;
	}
}

/** How AI Agent 3 calls a tool. n8n logs a thrown error as a failed call, tells the model its message, and goes on. */
export async function executeCall(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const record = RetryRecord.open(context, 'toolkit');
	const progress = record.of('0');
	try {
		const { input } = agentRequest(context) ?? {};
		if (!input)
			throw new Problem(
				'No agent has asked for this call',
				'Run the agent, and not the toolkit itself',
			);
		restoreAgentItem(context);
		const { tool: name, ...args } = input;
		const request = { ...fromArguments(args), name, asker: askerOf(context, 0, progress) };
		const json = await callForModel(context, request, progress);
		record.discard();
		return [{ json, pairedItem: { item: 0 } }];
	} catch (error) {
		if (!record.isRetriedAfter(undefined)) record.discard();
		throw Problem.from(error).allInMessage.toNodeError(context.getNode());
	}
}
