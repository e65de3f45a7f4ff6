import type {
	IExecuteFunctions,
	IHookFunctions,
	ILoadOptionsFunctions,
	INode,
	ISupplyDataFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { remembered } from '../memo';
import { hasGap } from './gaps';
import { plainLookup } from './plainLookup';
import { isNoValue, Values, type Parameter } from './values';

/** The node's parameters for each item. */
export function itemValues(
	context: IExecuteFunctions | ISupplyDataFunctions,
): (index: number) => Values {
	const { parameters } = context.getNode();
	const items = context.getInputData();
	// Under an older agent, $json is the agent's item and not this node's input.
	const isJsonInput = !context.isToolExecution();
	const parsed = new Map();
	const missingPaths = new Map<string, boolean>();

	const lookUp = (expression: unknown, index: number): unknown =>
		isJsonInput ? plainLookup(expression, items[index].json) : undefined;

	const valueOf = ({ path, stored }: Parameter, index: number): unknown =>
		lookUp(stored, index) ??
		// n8n's validation would convert a mapper's values by the schema that was saved with them.
		context.getNodeParameter(path, index, undefined, { skipValidation: true });

	const evaluate = (code: string, index: number): unknown =>
		lookUp(`={{${code}}}`, index) ?? context.evaluateExpression(`{{${code}}}`, index);

	const isMissingForAllItems = (parameter: Parameter): boolean =>
		remembered(missingPaths, parameter.path, () =>
			items.every((_item, index) => isNoValue(valueOf(parameter, index))),
		);

	return (index) =>
		new Values(
			parameters,
			{
				valueOf: (parameter) => valueOf(parameter, index),
				hasGap: ({ stored }, value) =>
					hasGap(String(stored), value, (code) => evaluate(code, index)),
				isMissingForAllItems,
			},
			parsed,
		);
}

export const triggerValues = (context: IHookFunctions | IWebhookFunctions): Values =>
	new Values(context.getNode().parameters, {
		valueOf: ({ path }) => context.getNodeParameter(path),
	});

/** Whether this is the variant of the node that an AI agent uses, which n8n names by adding "Tool". */
export const isAgentVariant = ({ type }: INode): boolean => type.endsWith('Tool');

/** What the form holds now. The editor has resolved the expressions that it could. */
export const editorValues = (context: ILoadOptionsFunctions): Values =>
	new Values(context.getCurrentNodeParameters() ?? {});
