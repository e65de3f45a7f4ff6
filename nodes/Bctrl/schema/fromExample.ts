import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject, typeOf, valuesByKey } from '../json';

/** An example cannot tell what is required, nor an integer from a number, so the schema claims neither. */
export const schemaFromExample = (example: JsonValue): JsonObject => describe([example]);

/** The schema that all of these values fit. */
function describe(samples: JsonValue[]): JsonObject {
	const types = [...new Set(samples.map(typeOf))];
	// A lone null says nothing about the values that will come in its place.
	if (types.every((type) => type === 'null')) return {};

	const schema: JsonObject = { type: types.length === 1 ? types[0] : types };
	if (types.includes('object')) {
		const properties = valuesByKey(samples.filter(isObject));
		schema.properties = Object.fromEntries(properties.map(([key, all]) => [key, describe(all)]));
	}
	if (types.includes('array')) {
		schema.items = describe(samples.flatMap((sample) => (Array.isArray(sample) ? sample : [])));
	}
	return schema;
}
