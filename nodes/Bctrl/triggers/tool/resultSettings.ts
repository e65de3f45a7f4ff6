import type { FunctionsBase, INodeProperties, JsonObject } from 'n8n-workflow';

import { outputForm } from '../../form/schemaForm';
import type { Values } from '../../form/values';
import { oneOf, quote, trimmed, type Parser } from '../../parse/scalars';
import { Problem } from '../../problem';

const FORMATS = ['auto', 'all', 'first'] as const;

export interface ResultSettings {
	respondWith: (typeof FORMATS)[number];
	resultNode?: string;
	/** A function, as most calls do not need it. */
	readOutputSchema(): JsonObject;
}

const respondWithField: INodeProperties = {
	displayName: 'Respond With',
	name: 'respondWith',
	type: 'options',
	noDataExpression: true,
	default: 'auto',
	options: [
		{
			name: 'One Item or a List',
			value: 'auto',
			description: 'One item as it is, and several as a list. The call fails if there is none.',
		},
		{ name: 'All Items', value: 'all', description: 'Always a list, which may be empty' },
		{ name: 'First Item', value: 'first', description: 'Leave out any further items' },
	],
};

const resultNodeField: INodeProperties = {
	displayName: 'Result Node',
	name: 'resultNode',
	type: 'string',
	noDataExpression: true,
	default: '',
	placeholder: 'The node where the workflow ends',
	description:
		'The name of the node whose output is the result. Needed when several branches end with items, such as an answer and a log.',
};

export const resultFields = [respondWithField, resultNodeField, ...outputForm.fields];

export function readResultSettings(context: FunctionsBase, values: Values): ResultSettings {
	const respondWith = values.read(respondWithField, oneOf(FORMATS));
	return {
		respondWith,
		resultNode: values.optional(resultNodeField, laterNode(context)),
		readOutputSchema() {
			const described = outputForm.read(values) ?? {};
			// Fields and examples describe one item, while a JSON Schema is sent as it is.
			const isPerItem = context.getNode().parameters.outputSchemaType !== 'jsonSchema';
			const isList = respondWith === 'all' && isPerItem && described.type === 'object';
			return isList ? { type: 'array', items: described } : described;
		},
	};
}

const laterNode =
	(context: FunctionsBase): Parser<string> =>
	(value) => {
		const names = context.getChildNodes(context.getNode().name).map(({ name }) => name);
		const typed = trimmed(value);
		const found =
			names.find((name) => name === value) ?? names.find((name) => name.trim() === typed);
		if (found) return found;
		throw new Problem(
			`is ${quote(typed)}, but no node after the trigger has that name`,
			names.length > 0
				? `Enter one of: ${names.join(', ')}`
				: 'Connect that node, or leave it empty',
		);
	};
