import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject, typeOf, valuesByKey } from '../json';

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
