import { NodeConnectionTypes } from 'n8n-workflow';
import type {
	IDataObject,
	IExecuteFunctions,
	INodeExecutionData,
	ISupplyDataFunctions,
	SupplyData,
} from 'n8n-workflow';

import { itemValues } from '../form/nodeValues';
import { Client } from '../http/client';
import { RUN_LIMITS } from '../http/retries';
import { explained, Problem } from '../problem';
import { Progress } from '../run/progress';
import { RetryRecord } from '../run/retryRecord';
import { fromArguments, fromMergedItem, noteAgentItems } from './arguments';
import { callForModel } from './call';
import { readToolkitOptions } from './form';
import { readOffers } from './offers';

/** n8n knows a toolkit and its tools by their shape, so they need no LangChain class. */
export async function supplyTools(
	context: ISupplyDataFunctions,
	itemIndex: number,
): Promise<SupplyData> {
	return await explained(context.getNode(), async () => {
		const values = itemValues(context)(itemIndex);
		// A mistake in the options is for the workflow's owner to see, and not for the model.
		readToolkitOptions(values);
		noteAgentItems(context);
		const client = await Client.open(context, RUN_LIMITS, itemIndex);
		const tools = (await readOffers({ context, client }, values)).map(
			({ name, description, schema }) => ({
				name,
				description,
				schema,
				invoke: async (args?: IDataObject) => await invoke(context, itemIndex, name, args ?? {}),
			}),
		);
		return { response: { tools, getTools: () => tools } };
	});
}

/** How AI Agent 2 and MCP Server Trigger call a tool. It has to write its own entry in the log. */
async function invoke(
	context: ISupplyDataFunctions,
	itemIndex: number,
	name: string,
	args: IDataObject,
): Promise<string> {
	const { AiTool } = NodeConnectionTypes;
	const { index } = context.addInputData(AiTool, [[{ json: { ...args, tool: name } }]]);
	try {
		const request = { ...fromArguments(args), name };
		const json = await callForModel(context, itemIndex, request, new Progress());
		context.addOutputData(AiTool, index, [[{ json }]]);
		return JSON.stringify(json);
	} catch (error) {
		const problem = Problem.from(error);
		context.addOutputData(AiTool, index, problem.toNodeError(context.getNode()));
		// By these first words, MCP Server Trigger marks the answer as an error.
		return `There was an error: ${problem.fullText}`;
	}
}

/** How AI Agent 3 calls a tool. A model is told the whole of a returned error, but little of a thrown one. */
export async function executeCalls(context: IExecuteFunctions): Promise<INodeExecutionData[]> {
	const record = RetryRecord.open(context, 'toolkit');
	const output: INodeExecutionData[] = [];
	for (const [item, { json: merged }] of context.getInputData().entries()) {
		const request = { ...fromMergedItem(context, merged), name: merged.tool };
		const json = await callForModel(context, item, request, record.of(`${item}`)).catch(
			(error: unknown) => Problem.from(error).toItemJson(),
		);
		output.push({ json, pairedItem: { item } });
	}
	if (!record.isRetriedAfter(output)) record.discard();
	return output;
}
