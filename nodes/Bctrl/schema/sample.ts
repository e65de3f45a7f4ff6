import { dedupe, type JsonObject, type JsonValue } from 'n8n-workflow';

import { listOf } from '../json';
import { Budget } from './budget';
import {
	ANYTHING,
	declaredBy,
	normalised,
	NOTHING,
	schemaOfEntry,
	unionsOf,
	withLinked,
	type Schema,
} from './normalForm';
import { shapeOf } from './shape';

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
	const isMoreThanNull = (variant: Schema): boolean =>
		shapeOf(variant, budget).types?.some((type) => type !== 'null') ?? true;
	const chosenVariants = (part: Schema): Schema[] =>
		unionsOf(part).map((union) => union.find(isMoreThanNull) ?? union[0]);

	/** Undefined for a schema inside itself, which is left out. */
	function sample(allOf: Schema[], name: string, outer: Schema[], nth = 0): JsonValue | undefined {
		const parts = withLinked({ ...ANYTHING, allOf }, chosenVariants);
		budget.spend(parts.length);
		const containers = parts.filter(
			({ keywords }) => keywords.properties ?? keywords.items ?? keywords.prefixItems,
		);
		if (allOf.includes(NOTHING) || containers.some((part) => outer.includes(part)))
			return undefined;
		const inner = (child: Schema[], childName: string, childNth: number): JsonValue | undefined =>
			budget.nested(() => sample(child, childName, [...outer, ...containers], childNth));

		// The outermost part's keyword wins.
		const all: JsonObject = Object.assign({}, ...parts.map((part) => part.keywords).reverse());
		const { types, choices = [], required } = shapeOf({ ...ANYTHING, allOf: parts }, budget);
		const given = [...listOf(all.examples), all.example, all.default]
			.concat(choices.map(({ value }) => value))
			.filter((value) => value !== undefined && value !== null);
		if (given.length > 0) return given[nth % given.length];

		const list = parts.find(({ items, prefixItems }) => items ?? prefixItems[0]);
		const implied = all.properties ? 'object' : list ? 'array' : 'string';
		const type = types ? types.find((each) => each !== 'null') : implied;
		if (type === 'object') {
			const fields = declaredBy(parts);
			const optional = outer.length < MAX_OPTIONAL_DEPTH ? fields.keys() : [];
			const entries = dedupe([...optional, ...required]).map((field) => [
				field,
				inner(fields.get(field) ?? [], field, nth),
			]);
			return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
		}
		if (type === 'array') {
			const length = within(list?.prefixItems.length || 1, all.minItems, all.maxItems);
			budget.spend(length);
			return Array.from({ length }, (_, at) =>
				inner([schemaOfEntry(list ?? ANYTHING, at)], name, at),
			).filter((entry) => entry !== undefined);
		}
		if (type === 'number' || type === 'integer') return sampleNumber(all, type === 'integer', nth);
		if (type !== 'string') return type === 'boolean' ? nth === 0 : null;
		const text = `Sample ${name}${nth > 0 ? ` ${nth + 1}` : ''}`;
		const length = within(text.length, all.minLength, all.maxLength);
		budget.spend(length);
		return BY_FORMAT.get(String(all.format)) ?? text.padEnd(length, '.').slice(0, length);
	}

	return sample([normalised(root), { ...ANYTHING, types: ['object'] }], 'input', []);
}

const numberOr = (value: JsonValue, fallback: number): number =>
	typeof value === 'number' ? value : fallback;

const within = (wanted: number, least: JsonValue, most: JsonValue): number =>
	Math.min(Math.max(wanted, numberOr(least, -Infinity)), numberOr(most, Infinity));

/** The allowed number nearest to 1, or for a list's later entries to 2, 3 and so on. */
function sampleNumber(schema: JsonObject, isWhole: boolean, nth: number): number {
	const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
	const step = numberOr(multipleOf, 1) || 1;
	const above = numberOr(exclusiveMinimum, -Infinity);
	const below = numberOr(exclusiveMaximum, Infinity);
	const [least, most] = [numberOr(minimum, above), numberOr(maximum, below)];
	const first = Math.max(Math.ceil(least / step), Math.floor(above / step) + 1);
	const last = Math.min(Math.floor(most / step), Math.ceil(below / step) - 1);
	if (first > last && !isWhole) return (least + most) / 2;
	return Math.min(Math.max(Math.ceil(1 / step), first) + nth, last) * step;
}
