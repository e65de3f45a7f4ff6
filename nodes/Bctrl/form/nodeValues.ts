import type {
	IExecuteFunctions,
	IHookFunctions,
	ILoadOptionsFunctions,
	INode,
	ISupplyDataFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { evaluateInTrigger } from '../run/internals';
import { Expressions } from './expression';
import { Values } from './values';

/** The node's parameters for each item. */
export function itemValues(
	context: IExecuteFunctions | ISupplyDataFunctions,
): (index: number) => Values {
	const { parameters } = context.getNode();
	// Under an older agent, $json is the agent's item and not this node's input.
	const items = context.isToolExecution() ? [] : context.getInputData().map(({ json }) => json);
	const expressions = new Expressions(
		(expression, index) => context.evaluateExpression(expression, index),
		items.length > 0 ? items : [undefined],
	);
	const parsed = new Map();
	return (index) =>
		new Values(parameters, (text, reading) => expressions.valueOf(text, index, reading), parsed);
}

export function triggerValues(context: IHookFunctions | IWebhookFunctions): Values {
	const evaluate = (text: string): unknown => evaluateInTrigger(context, text);
	const expressions = new Expressions(evaluate, [undefined]);
	const { parameters } = context.getNode();
	return new Values(parameters, (text, reading) => expressions.valueOf(text, 0, reading));
}

/** Whether this is the variant of the node that an AI agent uses, which n8n names by adding "Tool". */
export const isAgentVariant = ({ type }: INode): boolean => type.endsWith('Tool');

/** What the form holds now. The editor has resolved the expressions that it could. */
export const editorValues = (context: ILoadOptionsFunctions): Values =>
	new Values(context.getCurrentNodeParameters() ?? {});
