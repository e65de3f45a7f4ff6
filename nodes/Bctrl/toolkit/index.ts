import {
	NodeConnectionTypes,
	type IDataObject,
	type IExecuteFunctions,
	type INodeExecutionData,
	type ISupplyDataFunctions,
	type SupplyData,
} from 'n8n-workflow';

import { explained, Problem } from '../problem';
import { agentRequest, restoreAgentItem } from '../run/internals';
import { Progress, RetryRecord } from '../run/progress';
import { callForModel } from './call';
import { offersForAgent } from './offers';

/** n8n knows a toolkit and its tools by their shape, so they need no LangChain class. */
export async function supplyTools(context: ISupplyDataFunctions): Promise<SupplyData> {
	const offers = await explained(context.getNode(), () => offersForAgent(context));
	const tools = offers.map(({ name, description, schema }) => ({
		name,
		description,
		schema,
		invoke: (args?: IDataObject) => invoke(context, name, args ?? {}),
	}));
	return { response: { tools, getTools: () => tools } };
}

/** How AI Agent 2 and MCP Server Trigger call a tool. It has to write its own entry in the log. */
async function invoke(
	context: ISupplyDataFunctions,
	name: string,
	args: IDataObject,
): Promise<string> {
	const { AiTool } = NodeConnectionTypes;
	const { index } = context.addInputData(AiTool, [[{ json: { ...args, tool: name } }]]);
	try {
		const json = await callForModel(context, name, args, new Progress());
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
		const json = await callForModel(context, name, args, progress);
		record.discard();
		return [{ json, pairedItem: { item: 0 } }];
	} catch (error) {
		if (!record.isRetriedAfter(undefined)) record.discard();
		throw Problem.from(error).toMessageError(context.getNode());
	}
}
