import type {
	IExecuteFunctions,
	IHookFunctions,
	ILoadOptionsFunctions,
	INode,
	ISupplyDataFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { remembered } from '../memo';
import { quote } from '../parse/scalars';
import { valueOf } from './expression';
import { plainLookup } from './plainLookup';
import { holesIn, nearMiss, noValue, type Evaluate } from './slips';
import { isNoValue, Values, type Resolve } from './values';

/** Whether no item has a value for an expression, or for one key of the object that it builds. */
type Lacks = (expression: string, key?: string) => boolean;

/** The node's parameters for each item. */
export function itemValues(
	context: IExecuteFunctions | ISupplyDataFunctions,
): (index: number) => Values {
	const { parameters } = context.getNode();
	const items = context.getInputData();
	// Under an older agent, $json is the agent's item and not this node's input.
	const isJsonInput = !context.isToolExecution();
	const parsed = new Map();
	const lacking = new Map<string, boolean>();

	const evaluatorOf =
		(index: number): Evaluate =>
		(expression) =>
			(isJsonInput ? plainLookup(expression, items[index].json) : undefined) ??
			context.evaluateExpression(expression, index);

	const allItemsLack: Lacks = (expression, key) =>
		remembered(lacking, `${key}=${expression}`, () =>
			items.every((_item, index) => {
				const value = evaluatorOf(index)(expression);
				return key === undefined ? isNoValue(value) : holesIn(expression, value).includes(key);
			}),
		);
	return (index) => new Values(parameters, resolver(evaluatorOf(index), allItemsLack), parsed);
}

export function triggerValues(context: IHookFunctions | IWebhookFunctions): Values {
	// A hook's context has this too, though its type does not say so.
	const evaluate: Evaluate = (text) => (context as IWebhookFunctions).evaluateExpression(text);
	return new Values(context.getNode().parameters, resolver(evaluate));
}

const resolver =
	(evaluate: Evaluate, allItemsLack: Lacks = () => true): Resolve =>
	(expression, role) => {
		const value = valueOf(expression, evaluate);
		const hole = holesIn(expression, value).find(
			(key) =>
				nearMiss(expression, evaluate) ?? (role !== 'input' && allItemsLack(expression, key)),
		);
		if (hole !== undefined) throw noValue(expression, evaluate, true, ` for ${quote(hole)}`);
		if (!isNoValue(value)) return value;
		if (role === 'setting' && allItemsLack(expression)) {
			throw noValue(expression, evaluate, true, ' for any item');
		}
		if (!role || nearMiss(expression, evaluate)) throw noValue(expression, evaluate, Boolean(role));
		return value;
	};

/** Whether this is the variant of the node that an AI agent uses, which n8n names by adding "Tool". */
export const isAgentVariant = ({ type }: INode): boolean => type.endsWith('Tool');

/** What the form holds now. The editor has resolved the expressions that it could. */
export const editorValues = (context: ILoadOptionsFunctions): Values =>
	new Values(context.getCurrentNodeParameters() ?? {});
