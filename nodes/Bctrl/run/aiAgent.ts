/** How n8n's agents call a node as their tool. */
import { NodeConnectionTypes, type IDataObject } from 'n8n-workflow';

import { Problem } from '../problem';
import { isInExecution } from './execution';
import { agentRequest, inputOf, runningNode, type RunContext } from './internals';

/** The agent's item that a call is made for. */
interface AgentItem {
	json: IDataObject;
	/** The same for all calls of this item, and for no other's. */
	key: unknown;
}

/** Undefined unless an agent has called this node. */
export function agentItem(context: RunContext): AgentItem | undefined {
	if (!isInExecution(context)) return undefined;
	const request = agentRequest(context);
	if (request) {
		const { agent, index } = request;
		const key = JSON.stringify([agent.node.name, agent.runIndex, index]);
		return { json: inputOf(agent)[index].json, key };
	}
	if (!context.isToolExecution()) return undefined;
	const agent = runningNode(context);
	return { json: inputOf(agent)[0].json, key: agent };
}

/** How many items the agent has, for a node that supplies it with tools. */
export const agentItemCount = (context: RunContext): number =>
	Math.max(1, inputOf(runningNode(context)).length);

/** Before AI Agent 3, every item's tools run as if for the first item. */
export function assertAgentTellsItem(context: RunContext): void {
	if (!isInExecution(context) || !context.isToolExecution()) return;
	const count = agentItemCount(context);
	if (count === 1 || runningNode(context).node.typeVersion >= 3) return;
	throw new Problem(
		`The agent has ${count} items, and this version of it does not tell its tools which item is asking`,
		'Replace the agent with a new AI Agent node, or give it one item at a time with Loop Over Items',
	);
}

/**
 * Shows a tool's call as failed under Logs. AI Agent 3 tells the model a thrown error and goes on.
 * AI Agent 2 would tell it nothing, so there the caller goes on to return the error.
 */
export function failToolCall(context: RunContext, problem: Problem): void {
	const error = problem.toMessageError(context.getNode());
	if (context.isToolExecution()) {
		const { $runIndex } = context.getWorkflowDataProxy(0);
		context.addOutputData(NodeConnectionTypes.AiTool, $runIndex, error);
	} else if (agentRequest(context)) throw error;
}
