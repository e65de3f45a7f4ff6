import type {
	IExecuteFunctions,
	IHookFunctions,
	ILoadOptionsFunctions,
	INode,
	ISupplyDataFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { remembered } from '../memo';
import { assertNoFormulaError } from '../parse/cellText';
import { isBlank, quote } from '../parse/scalars';
import { valueOf } from './expression';
import { plainLookup } from './plainLookup';
import { emptyBeside, holesIn, nearMiss, noValue, type Evaluate } from './slips';
import { isNoValue, Values, type Resolve } from './values';

/** The first item for which an expression's value passes a test, or -1. The name stands for the test. */
type FindItem = (expression: string, name: string, test: (value: unknown) => boolean) => number;

/** The node's parameters for each item. */
export function itemValues(
	context: IExecuteFunctions | ISupplyDataFunctions,
): (index: number) => Values {
	const { parameters } = context.getNode();
	const items = context.getInputData();
	// Under an older agent, $json is the agent's item and not this node's input.
	const isJsonInput = !context.isToolExecution();
	const parsed = new Map();
	const found = new Map<string, number>();

	const evaluatorOf =
		(index: number): Evaluate =>
		(expression) =>
			(isJsonInput ? plainLookup(expression, items[index].json) : undefined) ??
			context.evaluateExpression(expression, index);

	const findItem: FindItem = (expression, name, test) =>
		remembered(found, `${name}=${expression}`, () =>
			items.findIndex((_item, index) => test(evaluatorOf(index)(expression))),
		);
	return (index) => new Values(parameters, resolver(evaluatorOf(index), findItem), parsed);
}

export function triggerValues(context: IHookFunctions | IWebhookFunctions): Values {
	// A hook's context has this too, though its type does not say so.
	const evaluate: Evaluate = (text) => (context as IWebhookFunctions).evaluateExpression(text);
	return new Values(context.getNode().parameters, resolver(evaluate));
}

const resolver =
	(evaluate: Evaluate, findItem: FindItem = () => -1): Resolve =>
	(expression, role) => {
		const value = valueOf(expression, evaluate);
		if (role !== 'input') assertNoFormulaError(value);
		const noItemHas = (key: string): boolean =>
			findItem(expression, `key ${key}`, (each) => !holesIn(expression, each).includes(key)) < 0;
		const hole = holesIn(expression, value).find(
			(key) => nearMiss(expression, evaluate) ?? (role !== 'input' && noItemHas(key)),
		);
		if (hole !== undefined) throw noValue(expression, evaluate, true, ` for ${quote(hole)}`);

		if (value === '' && role === 'choice') {
			const filled = findItem(expression, 'filled', (each) => !isBlank(each));
			if (filled >= 0) throw emptyBeside(filled);
		}
		if (!isNoValue(value)) return value;
		if (role === 'setting' && findItem(expression, 'value', (each) => !isNoValue(each)) < 0) {
			throw noValue(expression, evaluate, true, ' for any item');
		}
		const mayLack = role === 'setting' || role === 'input';
		if (!mayLack || nearMiss(expression, evaluate)) throw noValue(expression, evaluate, mayLack);
		return value;
	};

/** Whether this is the variant of the node that an AI agent uses, which n8n names by adding "Tool". */
export const isAgentVariant = ({ type }: INode): boolean => type.endsWith('Tool');

/** What the form holds now. The editor has resolved the expressions that it could. */
export const editorValues = (context: ILoadOptionsFunctions): Values =>
	new Values(context.getCurrentNodeParameters() ?? {});
