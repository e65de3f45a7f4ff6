import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject } from '../json';
import { asObject, jsonRoundingOnly } from '../parse/jsonText';
import { quote, type Parser } from '../parse/scalars';
import { Problem } from '../problem';
import { mapOf, SCHEMA_KEYWORDS, SCHEMA_MAP_KEYWORDS, typesOf } from './keywords';
import { referencesOf } from './references';

/** Generators write the ends of 64-bit ranges here, and no harm comes of rounding those. */
const BOUND = /^(exclusiveM|m)(in|ax)(imum|Length|Items|Properties|Contains)$/;

/** Keywords that are also everyday field names, so that they tell neither way. */
const EVERYDAY_KEYWORD =
	/^(x-.*|id|type|title|description|default|examples?|format|required|deprecated|nullable|readOnly|writeOnly)$/;

/** Keywords that a sample would hardly have. */
const TELLING_KEYWORD =
	/^(\$.+|definitions|enum|const|pattern|multipleOf|uniqueItems|dependentRequired|content(Encoding|MediaType|Schema))$/;

/** Where the formats of tool definitions keep their schema. */
const DEFINITION_KEYS = ['parameters', 'input_schema', 'inputSchema', 'schema'];

/** A JSON Schema, unaltered. Only what is surely a mistake is refused. */
export const jsonSchema: Parser<JsonObject> = (value) => {
	const schema = asObject(jsonRoundingOnly(BOUND, value));
	if (!mayBeSchema(schema)) {
		assertNotDefinition(schema);
		throw Object.values(schema).every(namesType)
			? new Problem(
					'lists fields, but is not a JSON Schema',
					'Put them inside { "type": "object", "properties": … }',
				)
			: new Problem(
					'looks like a sample of the data, not a JSON Schema',
					'To take the fields from a sample, describe them as "JSON Example" instead',
				);
	}
	for (const [{ $ref }, target] of referencesOf(schema)) {
		if (target !== undefined) continue;
		throw new Problem(
			`has a "$ref" that points nowhere: ${quote($ref)}`,
			'Add the definition that it names, or paste the whole schema with its "$defs"',
		);
	}
	return schema;
};

/** Passes a sample of data on, unless it is surely a schema or a tool definition. */
export function notASchema(sample: JsonValue): JsonValue {
	if (!isObject(sample)) return sample;
	if (isSurelySchema(sample)) {
		throw new Problem(
			'is a JSON Schema, not a sample of the data',
			'To send it as it is, describe the fields as "JSON Schema" instead',
		);
	}
	// A tool's input may well hold a schema, but hardly beside a name and a description.
	if (sample.type === 'function' || ('name' in sample && 'description' in sample)) {
		assertNotDefinition(sample);
	}
	return sample;
}

const namesType = (value: unknown): boolean => isObject(value) && typesOf(value) !== undefined;

/** To a validator any object is a schema. This asks for a sign that it is meant as one, or none against. */
function mayBeSchema(value: unknown): boolean {
	if (!isObject(value)) return typeof value === 'boolean';
	const isSign = ([key, held]: [string, JsonValue]): boolean =>
		TELLING_KEYWORD.test(key) ||
		BOUND.test(key) ||
		(SCHEMA_KEYWORDS.includes(key) && [held].flat().every(mayBeSchema)) ||
		(SCHEMA_MAP_KEYWORDS.includes(key) &&
			isObject(held) &&
			Object.values(held).every((each) => typeof each === 'object' || typeof each === 'boolean'));
	return (
		namesType(value) ||
		Object.entries(value).some(isSign) ||
		Object.keys(value).every((key) => EVERYDAY_KEYWORD.test(key))
	);
}

function isSurelySchema(value: unknown): boolean {
	if (!isObject(value)) return false;
	if (typeof value.$schema === 'string' && value.$schema.includes('json-schema.org')) return true;
	const fields = Object.values(mapOf(value.properties));
	if (value.type === undefined) return fields.some(namesType) && fields.every(mayBeSchema);
	const types = typesOf(value) ?? [];
	if (types.includes('array')) return isObject(value.items) && mayBeSchema(value.items);
	return (
		types.includes('object') && (isObject(value.properties) || Object.keys(value).length === 1)
	);
}

function assertNotDefinition(object: JsonObject): void {
	const definition = isObject(object.function) ? object.function : object;
	const key = DEFINITION_KEYS.find((each) => isSurelySchema(definition[each]));
	if (key === undefined) return;
	throw new Problem(
		'is a whole tool definition',
		`Give only the part under "${key}" as a JSON Schema, or set 'Define Tool Using' to JSON`,
	);
}
