import { ExpressionParser } from 'n8n-workflow';
import type {
	IExecuteFunctions,
	IHookFunctions,
	ILoadOptionsFunctions,
	INode,
	ISupplyDataFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { remembered } from '../memo';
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

	const valueOf = ({ path, stored }: Parameter, index: number): unknown =>
		(isJsonInput ? plainLookup(stored, items[index].json) : undefined) ??
		// n8n's validation would convert a mapper's values by the schema that was saved with them.
		context.getNodeParameter(path, index, undefined, { skipValidation: true });

	function hasGap({ stored }: Parameter, index: number): boolean {
		const parts = ExpressionParser.splitExpression(String(stored).slice(1)).filter(
			({ text }) => text !== '',
		);
		const givesNothing = (code: string): boolean =>
			(context.evaluateExpression(`{{${code}}}`, index) ?? null) === null;
		return (
			parts.length > 1 && parts.some(({ type, text }) => type === 'code' && givesNothing(text))
		);
	}

	const isMissingForAllItems = (parameter: Parameter): boolean =>
		remembered(missingPaths, parameter.path, () =>
			items.every((_item, index) => isNoValue(valueOf(parameter, index))),
		);

	return (index) =>
		new Values(
			parameters,
			{
				valueOf: (parameter) => valueOf(parameter, index),
				hasGap: (parameter) => hasGap(parameter, index),
				isMissingForAllItems,
			},
			parsed,
		);
}

export const triggerValues = (context: IHookFunctions | IWebhookFunctions): Values =>
	new Values(context.getNode().parameters, {
		valueOf: ({ path }) => context.getNodeParameter(path),
	});

/** Whether this is the variant of the node that an AI agent uses. */
export const isAgentVariant = ({ type }: INode): boolean => type.endsWith('Tool');

/** What the form holds now. The editor has resolved the expressions that it could. */
export const editorValues = (context: ILoadOptionsFunctions): Values =>
	new Values(context.getCurrentNodeParameters() ?? {});
