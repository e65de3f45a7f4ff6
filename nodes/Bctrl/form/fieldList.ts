import type { INodeProperties, JsonObject } from 'n8n-workflow';

import { asObject } from '../parse/jsonText';
import { flag, oneOf, text, trimmed } from '../parse/scalars';
import { Values } from './values';
import { labelled, Problem } from '../problem';

const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array'] as const;

const name: INodeProperties = {
	displayName: 'Name',
	name: 'name',
	type: 'string',
	default: '',
	placeholder: 'e.g. email',
};

const type: INodeProperties = {
	displayName: 'Type',
	name: 'type',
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
};

const description: INodeProperties = {
	displayName: 'Description',
	name: 'description',
	type: 'string',
	default: '',
	placeholder: "e.g. The customer's email address",
};

const required: INodeProperties = {
	displayName: 'Required',
	name: 'required',
	type: 'boolean',
	default: false,
	description: 'Whether the field must always be there',
};

export const rowFields = [name, type, description, required];

export function schemaFromFieldList(list: unknown): JsonObject | undefined {
	const rows: unknown[] = [asObject(list ?? {}).field ?? []].flat();
	if (rows.length === 0) return undefined;
	const properties = new Map<string, JsonObject>();
	const requiredNames: string[] = [];

	for (const [index, row] of rows.entries()) {
		labelled(`Field ${index + 1}`, () => {
			const values = new Values(asObject(row));
			const key = values.read(name, trimmed);
			if (properties.has(key)) {
				throw new Problem(`repeats the name "${key}"`, 'Give each field a name of its own');
			}
			const meaning = values.optional(description, text);
			properties.set(key, {
				type: values.optional(type, oneOf(TYPES)) ?? 'string',
				...(meaning && { description: meaning }),
			});
			if (values.optional(required, flag)) requiredNames.push(key);
		});
	}
	return {
		type: 'object',
		properties: Object.fromEntries(properties),
		...(requiredNames.length > 0 && { required: requiredNames }),
	};
}
