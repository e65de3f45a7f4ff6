import { dedupe, type JsonObject, type JsonValue } from 'n8n-workflow';

import { isObject, listOf, objectOf, valuesByKey } from '../json';
import { Budget } from './budget';
import { schemaOfEntry, unionsOf } from './keywords';
import { referencesOf } from './references';
import { shapeReader } from './shape';

/** Deeper down, only required fields are filled in, as types that refer to each other multiply. */
const MAX_OPTIONAL_DEPTH = 4;

const BY_FORMAT = new Map(
	Object.entries({
		date: '2030-01-31',
		'date-time': '2030-01-31T09:30:00Z',
		time: '09:30:00Z',
		duration: 'PT1H',
		email: 'name@example.com',
		hostname: 'example.com',
		ipv4: '192.0.2.1',
		ipv6: '2001:db8::1',
		uri: 'https://example.com/',
		'uri-reference': 'https://example.com/',
		url: 'https://example.com/',
		uuid: '3f2b8c1e-7a4d-4e6f-9b10-5c8d2a7e4f61',
	}),
);

/** Makes up a value for a schema, from the schema's own examples where it has any. */
export function sampleOf(root: JsonObject): JsonValue | undefined {
	const budget = new Budget();
	const shapeOf = shapeReader(root, budget);

	/** The schema and all that it brings in. Of a union, the first variant that is more than null. */
	function partsOf(schema: JsonValue): JsonObject[] {
		const isUseful = (each: JsonValue): boolean =>
			shapeOf(each).types?.some((type) => type !== 'null') ?? true;
		const parts = new Set([objectOf(schema)]);
		for (const part of parts) {
			const variants = unionsOf(part).map((union) => union.find(isUseful) ?? union[0]);
			const linked = [referencesOf(root).get(part), ...listOf(part.allOf), ...variants];
			for (const each of linked.filter(isObject)) parts.add(each);
		}
		return [...parts];
	}

	/** Undefined for a schema inside itself, which is left out. */
	function sample(
		schema: JsonValue,
		name: string,
		outer: JsonObject[],
		nth = 0,
	): JsonValue | undefined {
		const parts = partsOf(schema);
		budget.spend(parts.length);
		const containers = parts.filter(({ properties, items }) => properties ?? items);
		if (schema === false || containers.some((part) => outer.includes(part))) return undefined;
		const inner = (child: JsonValue, childName: string, childNth: number): JsonValue | undefined =>
			budget.nested(() => sample(child, childName, [...outer, ...containers], childNth));

		// The outermost part's keyword wins.
		const all: JsonObject = Object.assign({}, ...parts.toReversed());
		const { types, choices = [], required } = shapeOf({ allOf: parts });
		const given = [...listOf(all.examples), all.example, all.default]
			.concat(choices.map(({ value }) => value))
			.filter((value) => value !== undefined && value !== null);
		if (given.length > 0) return given[nth % given.length];

		const implied = all.properties ? 'object' : all.items ? 'array' : 'string';
		const type = types ? types.find((each) => each !== 'null') : implied;
		if (type === 'object') {
			const fields = new Map(valuesByKey(parts.map(({ properties }) => objectOf(properties))));
			const optional = outer.length < MAX_OPTIONAL_DEPTH ? fields.keys() : [];
			const entries = dedupe([...optional, ...required]).map((field) => {
				const schemas = fields.get(field) ?? [];
				return [field, inner(schemas.includes(false) ? false : { allOf: schemas }, field, nth)];
			});
			return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
		}
		if (type === 'array') {
			const tuple = listOf(all.prefixItems ?? all.items);
			const length = within(tuple.length || 1, all.minItems, all.maxItems);
			budget.spend(length);
			return Array.from({ length }, (_, at) => inner(schemaOfEntry(all, at), name, at)).filter(
				(entry) => entry !== undefined,
			);
		}
		if (type === 'number' || type === 'integer') return sampleNumber(all, type === 'integer', nth);
		if (type !== 'string') return type === 'boolean' ? nth === 0 : null;
		const text = `Sample ${name}${nth > 0 ? ` ${nth + 1}` : ''}`;
		const length = within(text.length, all.minLength, all.maxLength);
		budget.spend(length);
		return BY_FORMAT.get(String(all.format)) ?? text.padEnd(length, '.').slice(0, length);
	}

	return sample({ allOf: [root, { type: 'object' }] }, 'input', []);
}

const numberOr = (value: JsonValue, fallback: number): number =>
	typeof value === 'number' ? value : fallback;

const within = (wanted: number, least: JsonValue, most: JsonValue): number =>
	Math.min(Math.max(wanted, numberOr(least, -Infinity)), numberOr(most, Infinity));

/** The allowed number nearest to 1, or for a list's later entries to 2, 3 and so on. */
function sampleNumber(schema: JsonObject, isWhole: boolean, nth: number): number {
	const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
	const step = numberOr(multipleOf, 1) || 1;
	// In draft 4, an exclusive bound is a flag on the ordinary one.
	const above = numberOr(exclusiveMinimum === true ? minimum : exclusiveMinimum, -Infinity);
	const below = numberOr(exclusiveMaximum === true ? maximum : exclusiveMaximum, Infinity);
	const [least, most] = [numberOr(minimum, above), numberOr(maximum, below)];
	const first = Math.max(Math.ceil(least / step), Math.floor(above / step) + 1);
	const last = Math.min(Math.floor(most / step), Math.ceil(below / step) - 1);
	if (first > last && !isWhole) return (least + most) / 2;
	return Math.min(Math.max(Math.ceil(1 / step), first) + nth, last) * step;
}
