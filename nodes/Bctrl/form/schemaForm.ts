import type { JsonObject } from 'n8n-workflow';

import { json, jsonObject } from '../parse/jsonText';
import { oneOf } from '../parse/scalars';
import { jsonSchema, notASchema, schemaFromExample } from '../schema/userSchema';
import { rowFields, schemaFromFieldList } from './fieldList';
import type { Field, Values } from './values';

interface SchemaForm {
	fields: Field[];
	/** The JSON Schema field alone. */
	jsonField: Field;
	/** Undefined while the form is blank, which leaves an existing tool's schema alone. */
	read(values: Values): JsonObject | undefined;
}

/** The ways to describe one side of a tool. */
function schemaForm(side: 'input' | 'output', label: string, requiresFields = false): SchemaForm {
	const isInput = side === 'input';
	const ways = [
		{ name: 'Anything', value: 'any', description: 'Send no schema' },
		{ name: 'Field List', value: 'fields', description: 'Name the fields one by one' },
		{ name: 'JSON Example', value: 'example', description: 'Take the fields from a sample' },
		{ name: 'JSON Schema', value: 'jsonSchema', description: 'Send a schema as it is' },
	].slice(isInput ? 1 : 0);

	const way: Field = {
		displayName: `Describe ${label} As`,
		name: `${side}SchemaType`,
		type: 'options',
		kind: 'setting',
		noDataExpression: true,
		options: ways,
		default: `${ways[0].value}`,
	};
	const fieldList: Field = {
		displayName: `${label} Fields`,
		name: `${side}Fields`,
		type: 'fixedCollection',
		kind: 'setting',
		typeOptions: { multipleValues: true, sortable: true },
		placeholder: 'Add Field',
		default: {},
		options: [{ displayName: 'Field', name: 'field', values: rowFields }],
	};
	const example: Field = {
		displayName: `${label} Example`,
		name: `${side}Example`,
		type: 'json',
		kind: 'setting',
		default: '',
		hint: 'e.g. { "city": "Lisbon", "days": 3 }',
		description: `Only its field names and types are sent. ${requiresFields ? 'Every' : 'No'} field becomes required.`,
	};
	const jsonField: Field = {
		displayName: `${label} Schema`,
		name: `${side}Schema`,
		type: 'json',
		kind: 'setting',
		default: '',
		hint: 'e.g. { "type": "object", "properties": { "city": { "type": "string" } } }',
	};
	const fromExample = (value: unknown): JsonObject =>
		schemaFromExample(notASchema((isInput ? jsonObject : json)(value)), requiresFields);
	const when = (value: string, field: Field): Field => ({
		...field,
		displayOptions: { show: { [way.name]: [value] } },
	});

	return {
		jsonField,
		fields: [
			way,
			when('fields', fieldList),
			when('example', example),
			when('jsonSchema', jsonField),
		],
		read(values) {
			const chosen = values.read(way, oneOf(ways.map(({ value }) => value)));
			if (chosen === 'fields') return values.read(fieldList, schemaFromFieldList);
			if (chosen === 'jsonSchema') return values.optional(jsonField, jsonSchema);
			if (chosen === 'any') return undefined;
			return values.optional(example, fromExample);
		},
	};
}

export const inputForm = schemaForm('input', 'Input');
export const outputForm = schemaForm('output', 'Output');

/** For a task, whose result would otherwise pass without any of the example's fields. */
export const resultForm = schemaForm('output', 'Output', true);
