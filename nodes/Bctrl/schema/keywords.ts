import type { JsonObject, JsonValue } from 'n8n-workflow';

import { listOf, objectOf, parseOrUndefined, typeOf } from '../json';
import { oncePerObject } from '../memo';
import { unlessThrown } from '../problem';

const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

/** Keywords that hold a schema, or a list of them. */
export const SCHEMA_KEYWORDS = [
	...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
	...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
	...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
];

/** Keywords that hold schemas by name. */
export const SCHEMA_MAP_KEYWORDS = [
	'properties',
	'patternProperties',
	'dependentSchemas',
	'dependencies',
];

/** The schemas directly inside this one, apart from its definitions. */
export const subschemasOf = (schema: JsonObject): JsonValue[] =>
	Object.keys(schema).flatMap((keyword) => {
		if (SCHEMA_KEYWORDS.includes(keyword)) return schema[keyword] ?? [];
		return SCHEMA_MAP_KEYWORDS.includes(keyword) ? Object.values(objectOf(schema[keyword])) : [];
	});

/** Undefined when the schema names no type, or one that JSON Schema lacks. Gemini writes them in capitals. */
export const typesOf = oncePerObject(({ type }: JsonObject): string[] | undefined => {
	const names = (typeof type === 'string' ? [type] : listOf(type)).map((name) =>
		typeof name === 'string' ? name.toLowerCase() : '',
	);
	return names.length > 0 && names.every((name) => TYPES.includes(name)) ? names : undefined;
});

export const schemaTypeOf = (value: JsonValue): string =>
	Number.isInteger(value) ? 'integer' : typeOf(value);

/** Undefined stands for every type. */
export const allows = (types: string[] | undefined, type: string): boolean =>
	!types || types.includes(type) || (type === 'integer' && types.includes('number'));

export function enumOf(schema: JsonObject): JsonValue[] | undefined {
	if (!Array.isArray(schema.enum)) return undefined;
	// Gemini writes the choices of an integer as text.
	if (schema.type !== 'INTEGER') return schema.enum;
	return listOf(schema.enum).map((each) =>
		typeof each === 'string' ? (parseOrUndefined(each) ?? each) : each,
	);
}

export const requiredOf = oncePerObject(
	({ required }: JsonObject) =>
		new Set(listOf(required).filter((name) => typeof name === 'string')),
);

/** The unions that a value must satisfy, each as its list of variants. */
export const unionsOf = ({ anyOf, oneOf }: JsonObject): JsonValue[][] =>
	[listOf(anyOf), listOf(oneOf)].filter((variants) => variants.length > 0);

/** Stands for a schema of which it cannot be told here whether it applies. */
export const LEFT_TO_BCTRL: JsonObject = { $dynamicRef: '' };

/** The schemas that this one has for an object's field. */
export function schemasOfField(schema: JsonObject, name: string): JsonValue[] {
	const properties = objectOf(schema.properties);
	const schemas = Object.hasOwn(properties, name) ? [properties[name]] : [];
	for (const [pattern, subschema] of Object.entries(objectOf(schema.patternProperties))) {
		const isMatch = matches(pattern, name);
		if (isMatch !== false) schemas.push(isMatch ? subschema : LEFT_TO_BCTRL);
	}
	return schemas.length > 0 ? schemas : [schema.additionalProperties ?? true];
}

/** The schema that this one has for a list's entry. Before 2020, a list under `items` made a tuple. */
export function schemaOfEntry(schema: JsonObject, index: number): JsonValue {
	const { items, prefixItems, additionalItems } = schema;
	const [tuple, rest] = Array.isArray(items) ? [items, additionalItems] : [prefixItems, items];
	return listOf(tuple)[index] ?? rest ?? true;
}

const LONGEST_PATTERN = 200;
const MAX_PATTERN_STEPS = 1_000_000;

/**
 * Undefined when it is left to BCTRL: the pattern is in another dialect, or might be slow on this
 * text, which would freeze all of n8n. A time limit would make the answer depend on n8n's load.
 */
export function matches(pattern: string, text: string): boolean | undefined {
	const repeatsGroup = /\)[*+{]|\\[1-9k]/.test(pattern);
	if (repeatsGroup || pattern.length > LONGEST_PATTERN) return undefined;
	const count = (marks: RegExp): number => pattern.match(marks)?.length ?? 0;
	// Each repeat may end anywhere in the text, and a match without an anchor may start anywhere.
	const openEnds = count(/[*+]|,\d*\}/g) + (/^\^[^|]*$/.test(pattern) ? 0 : 1);
	const ways = (text.length + 1) ** openEnds * 2 ** count(/[?|]/g);
	if (ways * pattern.length > MAX_PATTERN_STEPS) return undefined;
	return unlessThrown(() => new RegExp(pattern, 'u').test(text));
}
