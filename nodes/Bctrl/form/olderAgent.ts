import { ExpressionParser } from 'n8n-workflow';
import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';

import { sameJson } from '../json';
import { Problem, unlessThrown } from '../problem';
import { plainLookup } from './plainLookup';

const READS_ITEM = /\$(json|data|binary|node)\b|\.item\b/;
const PLAIN_STRING = /"[^"]*"|'[^']*'|`(?:(?!\$\{)[^`])*`/g;

/** AI Agent 2 does not tell a tool which item it is working on, and n8n then reads the first. */
export function assertSameForAllItems(
	context: IExecuteFunctions | ISupplyDataFunctions,
	expression: string,
): void {
	for (const part of ExpressionParser.splitExpression(expression)) {
		if (part.type !== 'code' || !READS_ITEM.test(part.text.replace(PLAIN_STRING, ''))) continue;
		const code = ExpressionParser.joinExpression([part]);
		const items = context.getWorkflowDataProxy(0).$input.all();
		// `$fromAI` throws for any item but the first.
		const valueAt = (index: number): unknown =>
			plainLookup(code, items[index].json) ??
			unlessThrown(() => context.evaluateExpression(code, index));
		const first = valueAt(0);
		if (items.every((_item, index) => index === 0 || sameJson(valueAt(index), first))) continue;
		throw new Problem(
			`has ${code}, which differs among the agent's items, and this AI Agent does not tell which one is asking`,
			"The workflow's owner must put Loop Over Items before the agent, or replace it with a new AI Agent node",
		);
	}
}
