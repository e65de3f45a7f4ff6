import type { FunctionsBase, JsonObject } from 'n8n-workflow';

import { outputForm } from '../../form/schemaForm';
import type { Field, Values } from '../../form/values';
import { oneOf } from '../../parse/scalars';
import { Problem } from '../../problem';
import { takesType } from '../../schema/shape';
import { readResultNodes, resultNodeField, type ResultNodes } from './resultNodes';

const FORMATS = ['auto', 'all', 'first'] as const;

export interface ResultSettings {
	respondWith: (typeof FORMATS)[number];
	resultNodes: ResultNodes;
	outputSchema: JsonObject;
	/** Which forms of a result the output's description allows. */
	mayBeList: boolean;
	mayBeObject: boolean;
}

const respondWithField: Field = {
	displayName: 'Respond With',
	name: 'respondWith',
	type: 'options',
	kind: 'setting',
	noDataExpression: true,
	default: 'auto',
	options: [
		{
			name: 'One Item or a List',
			value: 'auto',
			description: 'One item as it is, and several as a list. The call fails if there is none.',
		},
		{
			name: 'All Items',
			value: 'all',
			description: 'Always a list, which is empty if nothing was found',
		},
		{ name: 'First Item', value: 'first', description: 'Leave out any further items' },
	],
};

export const resultFields = [respondWithField, resultNodeField, ...outputForm.fields];

/** Throws for settings with which no call could succeed. */
export function readResultSettings(context: FunctionsBase, values: Values): ResultSettings {
	const respondWith = values.read(respondWithField, oneOf(FORMATS));
	const described = outputForm.read(values) ?? {};
	// Fields and examples describe one item, while a JSON Schema is sent as it is.
	const isPerItem = context.getNode().parameters.outputSchemaType !== 'jsonSchema';
	const isList = respondWith === 'all' && isPerItem && described.type === 'object';
	const outputSchema = isList ? { type: 'array', items: described } : described;

	const mayBeList = takesType(outputSchema, 'array');
	const mayBeObject = takesType(outputSchema, 'object');
	if (respondWith === 'all' && !mayBeList) {
		throw new Problem(
			"'Respond With' is All Items, but the tool's output is not described as a list",
			'Describe it as a list',
		);
	}
	const resultNodes = readResultNodes(context, values);
	return { respondWith, resultNodes, outputSchema, mayBeList, mayBeObject };
}
