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
	function sample(shape: Shape, name: string, outer: Shape[]): JsonValue | undefined {
		if (outer.includes(shape)) return shape.types?.includes('array') ? [] : undefined;
		if (shape.types?.length === 0 || ++size > MAX_SIZE) return undefined;
		const [variant = shape] = shape.variants;
		const all = { ...variant.keywords, ...shape.keywords };
		const inner = (part: JsonValue, key = name) =>
			sample(shapeOf(root, [part]), key, [...outer, shape]);

		const choices = (shape.choices ?? []).map(({ value }) => value);
		const given = [...listOf(all.examples), all.example, all.default, ...choices, all.minimum].find(
			(value) => value !== undefined && value !== null,
		);
		if (given !== undefined) return given;

		const implied = all.properties ? 'object' : all.items ? 'array' : 'string';
		const type = (variant.types ?? shape.types ?? [implied]).find((each) => each !== 'null');
		if (type === 'object') {
			const fields = { ...objectOf(variant.keywords.properties), ...objectOf(all.properties) };
			const optional = outer.length <= MAX_OPTIONAL_DEPTH ? Object.keys(fields) : [];
			const names = [...new Set([...optional, ...shape.required, ...variant.required])];
			const entries = names.map((field) => [field, inner(fields[field], field)]);
			return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
		}
		if (type === 'array') {
			const entries = [all.prefixItems ?? all.items].flat().map((part) => inner(part));
			return entries.filter((entry) => entry !== undefined);
		}
		if (type === 'string') return BY_FORMAT.get(String(all.format)) ?? `Sample ${name}`;
		if (type === 'boolean') return true;
		return type ? 1 : null;
	}

	return sample(shapeOf(root, [root, { type: 'object' }]), 'input', []);
}
