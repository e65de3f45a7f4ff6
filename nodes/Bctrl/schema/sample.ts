import type { JsonObject, JsonValue } from 'n8n-workflow';

import { listOf, objectOf } from '../json';
import { shapeOf, type Shape } from './shape';

/** Deeper down, only required fields are filled in, as types that refer to each other multiply. */
const MAX_OPTIONAL_DEPTH = 3;
const MAX_SIZE = 10_000;

const BY_FORMAT = new Map([
	['date', '2030-01-31'],
	['date-time', '2030-01-31T09:30:00Z'],
	['time', '09:30:00Z'],
	['email', 'name@example.com'],
	['uri', 'https://example.com/'],
	['url', 'https://example.com/'],
	['uuid', '3f2b8c1e-7a4d-4e6f-9b10-5c8d2a7e4f61'],
]);

/** Makes up a value for a schema, from the schema's own examples where it has any. */
export function sampleOf(root: JsonObject): JsonValue | undefined {
	let size = 0;

	/** A schema inside itself gives an empty list, or else is left out. */
	function sample(shape: Shape, name: string, outer: Shape[], nth = 0): JsonValue | undefined {
		if (outer.includes(shape)) return shape.types?.includes('array') ? [] : undefined;
		if (shape.types?.length === 0 || ++size > MAX_SIZE) return undefined;
		const [variant = shape] = shape.variants;
		const all = { ...variant.keywords, ...shape.keywords };
		const inner = (part: JsonValue, innerName: string, innerNth: number): JsonValue | undefined =>
			sample(shapeOf(root, [part]), innerName, [...outer, shape], innerNth);

		const choices = (shape.choices ?? []).map(({ value }) => value);
		const given = [...listOf(all.examples), all.example, all.default, ...choices].filter(
			(value) => value !== undefined && value !== null,
		);
		if (given.length > 0) return given[nth % given.length];

		const implied = all.properties ? 'object' : all.items ? 'array' : 'string';
		const type = (variant.types ?? shape.types ?? [implied]).find((each) => each !== 'null');
		if (type === 'object') {
			const fields = { ...objectOf(variant.keywords.properties), ...objectOf(all.properties) };
			const optional = outer.length <= MAX_OPTIONAL_DEPTH ? Object.keys(fields) : [];
			const names = [...new Set([...optional, ...shape.required, ...variant.required])];
			const entries = names.map((field) => [field, inner(fields[field], field, nth)]);
			return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
		}
		if (type === 'array') {
			const first = listOf(all.prefixItems);
			const length = Math.min(within(first.length || 1, all.minItems, all.maxItems), MAX_SIZE);
			const entries = Array.from({ length }, (_, at) => inner(first[at] ?? all.items, name, at));
			return entries.filter((entry) => entry !== undefined);
		}
		if (type === 'number' || type === 'integer') {
			const step = type === 'integer' ? 1 : 0.5;
			const [above, below] = [Number(all.exclusiveMinimum), Number(all.exclusiveMaximum)];
			return within(nth + 1, all.minimum ?? above + step, all.maximum ?? below - step);
		}
		if (type !== 'string') return type === 'boolean' ? nth === 0 : null;
		const text = `Sample ${name}${nth > 0 ? ` ${nth + 1}` : ''}`;
		const length = Math.min(within(text.length, all.minLength, all.maxLength), MAX_SIZE);
		return BY_FORMAT.get(String(all.format)) ?? text.padEnd(length, '.').slice(0, length);
	}

	return sample(shapeOf(root, [root, { type: 'object' }]), 'input', []);
}

function within(wanted: number, least: JsonValue, most: JsonValue): number {
	if (typeof most === 'number' && wanted > most) return most;
	return typeof least === 'number' && wanted < least ? least : wanted;
}
