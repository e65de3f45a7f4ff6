// Refuses an agent's call that would not be made for the item that asks.
import { ExpressionParser } from 'n8n-workflow';
import type { IExecuteFunctions } from 'n8n-workflow';

import { CREDENTIAL } from '../http/transport';
import { sameJson } from '../json';
import { Problem, unlessThrown } from '../problem';
import { agentItemCount, agentRequest, inputOf } from './asker';
import { itemClients } from './clients';
import { isInExecution, type RunContext } from './execution';
import { runningNodeOf, runStateOf, withItems } from './internals';

/** Older agents run every item's tools as if for the first item. */
const hidesAskingItem = (context: RunContext): boolean =>
	isInExecution(context) &&
	context.isToolExecution() &&
	agentItemCount(context) > 1 &&
	runningNodeOf(context).node.typeVersion < 3;

const READS_ITEM = /\$(json|data|binary|node|input|itemIndex)\b|\.item\b/;
const PLAIN_STRING = /"[^"]*"|'[^']*'|`(?:(?!\$\{)[^`])*`/g;

/** Refuses a form or a credential that is not the same for all items, if n8n hides which one is asking. */
export async function assertSameForAllItems(context: RunContext): Promise<void> {
	if (!hidesAskingItem(context)) return;
	const indexes = [...Array(agentItemCount(context)).keys()];
	const differs = (read: (index: number) => unknown): boolean =>
		new Set(indexes.map(read)).size > 1;
	const differing = itemReadsIn(context.getNode().parameters).find((expression) =>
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

/** For a node that may be an agent's tool. */
export async function assertFitsAskingItem(context: IExecuteFunctions): Promise<void> {
	assertOwnArguments(context);
	await assertSameForAllItems(context);
	await assertSubaccountFits(context);
}

/** Each {{ }} by itself, as one with `$fromAI` throws for any item but the first. */
function itemReadsIn(value: unknown): string[] {
	if (typeof value === 'object' && value) return Object.values(value).flatMap(itemReadsIn);
	if (typeof value !== 'string' || !value.startsWith('=')) return [];
	return ExpressionParser.splitExpression(value.slice(1))
		.filter(({ type, text }) => type === 'code' && READS_ITEM.test(text.replace(PLAIN_STRING, '')))
		.map((part) => ExpressionParser.joinExpression([part]));
}
