import type { JsonObject } from 'n8n-workflow';

import { sameJson } from '../json';
import { assertUndamaged } from '../parse/cellText';
import { asObject, json, jsonObject } from '../parse/jsonText';
import { flag, oneOf, text, trimmed } from '../parse/scalars';
import { labelled, Problem } from '../problem';
import { jsonSchema, notASchema, schemaFromExample } from '../schema/userSchema';
import { setting, toggle } from './fields';
import { Values, type Field } from './values';

const ENTRY_TYPES = ['string', 'number', 'integer', 'boolean', 'object'] as const;

const name = setting('Name', 'name', { placeholder: 'e.g. email' });

const type = setting('Type', 'type', {
	type: 'options',
	default: 'string',
	options: [
		{ name: 'Array', value: 'array' },
		{ name: 'Boolean', value: 'boolean' },
		{ name: 'Integer', value: 'integer' },
		{ name: 'Number', value: 'number' },
		{ name: 'Object', value: 'object' },
		{ name: 'String', value: 'string' },
	],
});

const entryType = setting('Array Of', 'entryType', {
	type: 'options',
	default: 'any',
	displayOptions: { show: { type: ['array'] } },
	description: 'What each entry is. Some AI models take only an array that says so.',
	options: [
		{ name: 'Anything', value: 'any' },
		{ name: 'Booleans', value: 'boolean' },
		{ name: 'Integers', value: 'integer' },
		{ name: 'Numbers', value: 'number' },
		{ name: 'Objects', value: 'object' },
		{ name: 'Strings', value: 'string' },
	],
});

const description = setting('Description', 'description', {
	placeholder: "e.g. The customer's email address",
});

const required = toggle('Required', 'required', 'Whether the field must always be there');

/** Undefined when no row is filled in. */
function schemaFromFieldList(list: unknown): JsonObject | undefined {
	const rows: unknown[] = [asObject(list ?? {}).field ?? []].flat();
	const properties = new Map<string, JsonObject>();
	const requiredNames: string[] = [];

	for (const [index, row] of rows.entries()) {
		labelled(`Field ${index + 1}`, () => {
			const values = new Values(asObject(row));
			Object.values(asObject(row)).forEach(assertUndamaged);
			const schema = schemaOfRow(values);
			const isRequired = values.optional(required, flag);
			const isUntouched = !isRequired && sameJson(schema, { type: type.default });
			const key = isUntouched ? values.optional(name, trimmed) : values.read(name, trimmed);
			if (key === undefined) return;
			if (properties.has(key)) {
				throw new Problem(`repeats the name "${key}"`, 'Give each field a name of its own');
			}
			properties.set(key, schema);
			if (isRequired) requiredNames.push(key);
		});
	}
	if (properties.size === 0) return undefined;
	return {
		type: 'object',
		properties: Object.fromEntries(properties),
		...(requiredNames.length > 0 && { required: requiredNames }),
	};
}

function schemaOfRow(values: Values): JsonObject {
	const schema: JsonObject = {
		type: values.optional(type, oneOf([...ENTRY_TYPES, 'array'])) ?? 'string',
	};
	if (schema.type === 'array') {
		const entries = values.optional(entryType, oneOf(['any', ...ENTRY_TYPES])) ?? 'any';
		// Model providers refuse an array without `items`.
		schema.items = entries === 'any' ? {} : { type: entries };
	}
	const meaning = values.optional(description, text);
	return meaning ? { ...schema, description: meaning } : schema;
}

/** The ways to describe one side of a tool. */
function schemaForm(side: 'input' | 'output', label: string, requiresFields = false) {
	const isInput = side === 'input';
	const ways = [
		{ name: 'Anything', value: 'any', description: 'Send no schema' },
		{ name: 'Field List', value: 'fields', description: 'Name the fields one by one' },
		{ name: 'JSON Example', value: 'example', description: 'Take the fields from a sample' },
		{ name: 'JSON Schema', value: 'jsonSchema', description: 'Send a schema as it is' },
	].slice(isInput ? 1 : 0);

	const way = setting(`Describe ${label} As`, `${side}SchemaType`, {
		type: 'options',
		noDataExpression: true,
		options: ways,
		default: `${ways[0].value}`,
	});
	const fieldList = setting(`${label} Fields`, `${side}Fields`, {
		type: 'fixedCollection',
		typeOptions: { multipleValues: true, sortable: true },
		placeholder: 'Add Field',
		default: {},
		options: [
			{
				displayName: 'Field',
				name: 'field',
				values: [name, type, entryType, description, required],
			},
		],
	});
	const example = setting(`${label} Example`, `${side}Example`, {
		type: 'json',
		hint: 'e.g. { "city": "Lisbon", "days": 3 }',
		description: `Only its field names and types are sent. ${requiresFields ? 'Every' : 'No'} field becomes required.`,
	});
	const jsonField = setting(`${label} Schema`, `${side}Schema`, {
		type: 'json',
		hint: 'e.g. { "type": "object", "properties": { "city": { "type": "string" } } }',
	});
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
		/** Undefined while the form is blank, which leaves an existing tool's schema alone. */
		read(values: Values): JsonObject | undefined {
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
