import type {
	IDataObject,
	IExecuteData,
	IExecuteFunctions,
	INodeExecutionData,
} from 'n8n-workflow';

import { CREDENTIAL } from '../http/transport';
import { sameJson } from '../json';
import { Problem, unlessThrown } from '../problem';
import { itemClients } from './clients';
import { isInExecution, type RunContext } from './execution';
import { runningNodeOf, runStateOf, withItems } from './internals';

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

const inputOf = ({ data }: IExecuteData): INodeExecutionData[] => data?.main?.[0] ?? [];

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
 * AI Agent 3 runs a tool on its own item with the model's arguments laid over it, and paired with its
 * first item. This puts the asking item back, for `$json` and `$('Node').item`. `$fromAI` reads from elsewhere.
 */
export function restoreAgentItem(context: RunContext): void {
	const request = agentRequest(context);
	if (!request || context.isToolExecution()) return;
	const [item] = context.getInputData();
	item.json = inputOf(request.agent)[request.index].json;
	item.pairedItem = { ...(item.pairedItem as object), item: request.index };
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

/** Older agents run every item's tools as if for the first item. */
const hidesAskingItem = (context: RunContext): boolean =>
	isInExecution(context) &&
	context.isToolExecution() &&
	agentItemCount(context) > 1 &&
	runningNodeOf(context).node.typeVersion < 3;

const READS_ITEM = /\$(json|binary|input|itemIndex)\b|\.item\b/;

/** Refuses a form or a credential that is not the same for all items, if n8n hides which one is asking. */
export async function assertSameForAllItems(context: RunContext): Promise<void> {
	if (!hidesAskingItem(context)) return;
	const indexes = [...Array(agentItemCount(context)).keys()];
	const differs = (read: (index: number) => unknown): boolean =>
		new Set(indexes.map(read)).size > 1;
	const differing = expressionsIn(context.getNode().parameters).find((expression) =>
		differs((at) => JSON.stringify(unlessThrown(() => context.evaluateExpression(expression, at)))),
	);
	if (!differing && !differs(await itemClients(context, indexes.length))) return;
	throw new Problem(
		`${differing ? `The expression ${differing}` : 'The credential'} differs from item to item, and this version of the agent does not tell its tools which item is asking`,
		'Replace the agent with a new AI Agent node, or give it one item at a time with Loop Over Items',
	);
}

/** In a batch, an older agent numbers each item's calls alike, and `$fromAI` goes by that number. */
function assertOwnArguments(context: IExecuteFunctions): void {
	if (!hidesAskingItem(context)) return;
	const runs = runStateOf(context).resultData?.runData[context.getNode().name];
	const read = runs?.[context.getWorkflowDataProxy(0).$runIndex]?.inputOverride?.ai_tool?.[0]?.[0];
	if (!read || sameJson(read.json, context.getInputData()[0].json)) return;
	throw new Problem(
		'The tool was not called, as this version of the agent gave it the arguments of another call',
		"The workflow's owner must set the agent's 'Batch Size' to 1, or replace it with a new AI Agent node",
	);
}

/** AI Agent 3 runs a tool for one item, but whether its Subaccount ID may be empty depends on the others. */
async function assertSubaccountFits(context: IExecuteFunctions): Promise<void> {
	const request = agentRequest(context);
	const items = request ? inputOf(request.agent) : [];
	if (!request || items.length < 2) return;
	if ((await context.getCredentials(CREDENTIAL, 0)).subaccountId !== '') return;
	(await itemClients(withItems(context, items), items.length))(request.index);
}

/** For a node that may be an agent's tool. Refuses a call that would not be made for the item that asks. */
export async function assertFitsAskingItem(context: IExecuteFunctions): Promise<void> {
	assertOwnArguments(context);
	await assertSameForAllItems(context);
	await assertSubaccountFits(context);
}

function expressionsIn(value: unknown): string[] {
	if (typeof value === 'string')
		return value[0] === '=' && READS_ITEM.test(value) ? [value.slice(1)] : [];
	return typeof value === 'object' && value ? Object.values(value).flatMap(expressionsIn) : [];
}
