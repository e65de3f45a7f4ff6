import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject, objectOf, typeOf, valuesByKey } from '../json';
import { asObject, jsonRoundingOnly } from '../parse/jsonText';
import type { Parser } from '../parse/scalars';
import { Problem, quote } from '../problem';
import { targetOf, typesOf, withLinked } from './shape';

/** Generators write the ends of 64-bit ranges here, and no harm comes of rounding those. */
const BOUND = /^(exclusiveM|m)(in|ax)(imum|Length|Items|Properties|Contains)$/;

/** Keywords that a sample would hardly have. */
const SCHEMA_ONLY_KEYWORD = /^(\$.+|(all|any|one)Of|(additional|pattern)Properties|enum|const)$/;

const OF_DEFINITION = 'Of a whole tool definition, give only the schema inside it';

/** A JSON Schema, unaltered. Only what is surely a mistake is refused. */
export const jsonSchema: Parser<JsonObject> = (value) => {
	const schema = asObject(jsonRoundingOnly(BOUND, value));
	if (!mayBeSchema(schema)) {
		throw new Problem(
			'looks like a sample of the data or a tool definition, not a JSON Schema',
			`A schema has its fields inside { "type": "object", "properties": … }. Describe a sample as "JSON Example" instead. ${OF_DEFINITION}`,
		);
	}
	for (const part of withLinked(schema, [schema], heldBy)) assertWellFormed(schema, part);
	return schema;
};

const heldBy = ({ properties, items, prefixItems, anyOf, oneOf }: JsonObject): unknown[] =>
	[
		isObject(properties) ? Object.values(properties) : properties,
		items,
		prefixItems,
		anyOf,
		oneOf,
	].flat();

function assertWellFormed(root: JsonObject, part: JsonObject): void {
	if (targetOf(root, part) === undefined) {
		throw new Problem(
			`has a "$ref" that points nowhere: ${quote(part.$ref)}`,
			'Add the definition that it names, or paste the whole schema with its "$defs"',
		);
	}
	const misplaced = heldBy(part).find(cannotBeSchema);
	if (misplaced === undefined) return;
	throw new Problem(
		`has ${quote(misplaced)} where a schema belongs`,
		'Describe each field as an object, such as "email": { "type": "string" }',
	);
}

/** Passes a sample of data on, unless it is surely a schema or a tool definition. */
export function notASchema(sample: JsonValue): JsonValue {
	const { type, name, description, function: inner, ...rest } = objectOf(sample);
	// A tool's input may well hold a schema, but hardly beside a name and a description.
	const held = type === 'function' || (name && description) ? Object.values(inner ?? rest) : [];
	if (![sample, ...held].some(isSurelySchema)) return sample;
	throw new Problem(
		'is a JSON Schema or a tool definition, not a sample of the data',
		`To send it as it is, describe the fields as "JSON Schema" instead. ${OF_DEFINITION}`,
	);
}

const namesType = (value: unknown): boolean => isObject(value) && typesOf(value) !== undefined;

/** To a validator any object is a schema. This asks for a sign that it is meant as one. */
const mayBeSchema = (value: JsonObject) =>
	namesType(value) ||
	Object.keys(value).length === 0 ||
	Object.keys(value).some((key) => SCHEMA_ONLY_KEYWORD.test(key)) ||
	Array.isArray(value.required) ||
	(isObject(value.properties) && !Object.values(value.properties).some(cannotBeSchema));

const cannotBeSchema = (value: unknown): boolean =>
	typeof value === 'string' || typeof value === 'number' || Array.isArray(value);

function isSurelySchema(value: unknown): boolean {
	if (!isObject(value)) return false;
	if (typeof value.$schema === 'string' && value.$schema.includes('json-schema.org')) return true;
	if (value.type === undefined) return Object.values(objectOf(value.properties)).some(namesType);
	const isBareObject = typesOf(value)?.includes('object') && Object.keys(value).length === 1;
	return namesType(value) && (isBareObject || isObject(value.properties ?? value.items));
}

/** An example cannot tell an integer from a number, so the schema claims neither. */
export const schemaFromExample = (example: JsonValue, requiresFields = false): JsonObject =>
	describe([example], requiresFields);

/** The schema that all of these values fit. */
function describe(samples: JsonValue[], requiresFields: boolean): JsonObject {
	const types = [...new Set(samples.map(typeOf))];
	// A lone null says nothing about the values that will come in its place.
	if (types.every((type) => type === 'null')) return {};

	const schema: JsonObject = { type: types.length === 1 ? types[0] : types };
	if (types.includes('object')) {
		const objects = samples.filter(isObject);
		const fields = valuesByKey(objects);
		schema.properties = Object.fromEntries(
			fields.map(([key, all]) => [key, describe(all, requiresFields)]),
		);
		const inEvery = fields.filter(([, all]) => all.length === objects.length).map(([key]) => key);
		if (requiresFields && inEvery.length > 0) schema.required = inEvery;
	}
	if (types.includes('array')) {
		schema.items = describe(
			samples.flatMap((sample) => (Array.isArray(sample) ? sample : [])),
			requiresFields,
		);
	}
	return schema;
}
