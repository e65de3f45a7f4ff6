import type {
	IDataObject,
	IExecuteData,
	INodeExecutionData,
	ISourceData,
	ITaskData,
} from 'n8n-workflow';

import type { RunContext } from './execution';
import { runningNodeOf, runStateOf } from './internals';

/** The item that a call is made for: the node's own or, for an agent's tool, the agent's. */
export interface Asker {
	/** The name of the node that has the item as input. */
	node: string;
	/** That node's input. */
	items: INodeExecutionData[];
	/** Undefined where n8n does not tell which of them is asking. */
	index?: number;
	/** The same for all calls of this item, and for no other's. */
	key: unknown;
	isAgent: boolean;
}

/** What AI Agent 3 has asked of a tool. */
interface AgentRequest {
	agent: IExecuteData;
	index: number;
	/** The model's arguments, and for a toolkit the name of the `tool`. */
	input: IDataObject;
}

export const inputOf = ({ data }: IExecuteData): INodeExecutionData[] => data?.main?.[0] ?? [];

/** The request that this run of a node answers. No method of the context tells. */
export function agentRequest(context: RunContext): AgentRequest | undefined {
	const waiting = runStateOf(context).executionData?.nodeExecutionStack ?? [];
	function requestFor({ node, runIndex }: IExecuteData): AgentRequest | undefined {
		for (const agent of waiting) {
			const { action } =
				agent.metadata?.subNodeExecutionData?.actions.find(
					(each) => each.nodeName === node.name && each.runIndex === runIndex,
				) ?? {};
			if (!action) continue;
			const { itemIndex: index = 0 } = (action.metadata ?? {}) as { itemIndex?: number };
			// The agent may be another agent's tool.
			return { agent, index, ...requestFor(agent), input: action.input };
		}
		return undefined;
	}
	return requestFor(runningNodeOf(context));
}

/**
 * AI Agent 3 runs a tool on its own item with the model's arguments laid over it, and paired with the
 * wrong item. This puts the asking item back, for `$json` and `$('Node').item`. `$fromAI` reads from elsewhere.
 */
export function restoreAgentItem(context: RunContext): void {
	const request = agentRequest(context);
	if (!request || context.isToolExecution()) return;
	const [item] = context.getInputData();
	item.json = inputOf(request.agent)[request.index].json;
	const sourceOverwrite = sourceOf(context, request);
	item.pairedItem = sourceOverwrite && { item: request.index, sourceOverwrite };
}

/** After the agent's first turn, n8n has forgotten the run and the output that its items came from. */
function sourceOf(context: RunContext, { agent, index }: AgentRequest): ISourceData | undefined {
	const previousNode = agent.source?.main[0]?.previousNode ?? '';
	const { json } = inputOf(agent)[index];
	const outputIn = ({ data }: ITaskData): number =>
		data?.main?.findIndex((items) => items?.[index]?.json === json) ?? -1;
	const runs = runStateOf(context).resultData?.runData[previousNode] ?? [];
	const previousNodeRun = runs.findLastIndex((run) => outputIn(run) >= 0);
	if (previousNodeRun < 0) return undefined;
	return { previousNode, previousNodeRun, previousNodeOutput: outputIn(runs[previousNodeRun]) };
}

/** @param key Stands for the item wherever n8n gives it no identity. */
export function askerOf(context: RunContext, index: number, key: object): Asker {
	const request = agentRequest(context);
	const running = request?.agent ?? runningNodeOf(context);
	const among = { node: running.node.name, items: inputOf(running), isAgent: true };
	if (request) {
		const key = JSON.stringify([among.node, running.runIndex, request.index]);
		return { ...among, index: request.index, key };
	}
	if (!context.isToolExecution()) return { ...among, index, key, isAgent: false };
	return among.items.length === 1 ? { ...among, index: 0, key: running } : { ...among, key };
}

/** How many items the agent has, for a node that supplies it with tools. */
export const agentItemCount = (context: RunContext): number =>
	Math.max(1, inputOf(runningNodeOf(context)).length);
