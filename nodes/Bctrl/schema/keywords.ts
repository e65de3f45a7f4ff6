import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject, listOf } from '../json';

export const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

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

/** The object under a keyword. Anything else there counts as an empty one. */
export const mapOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** The schemas directly inside this one, apart from its definitions. */
export const subschemasOf = (schema: JsonObject): JsonValue[] => [
	...SCHEMA_KEYWORDS.flatMap((keyword) => schema[keyword] ?? []),
	...SCHEMA_MAP_KEYWORDS.flatMap((keyword) => Object.values(mapOf(schema[keyword]))),
];

/** Undefined when the schema names no type, or one that JSON Schema lacks. Gemini writes them in capitals. */
export function typesOf({ type }: JsonObject): string[] | undefined {
	const names = (typeof type === 'string' ? [type] : listOf(type)).map((name) =>
		typeof name === 'string' ? name.toLowerCase() : '',
	);
	return names.length > 0 && names.every((name) => TYPES.includes(name)) ? names : undefined;
}
