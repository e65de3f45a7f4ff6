import { dedupe, type JsonObject, type JsonValue } from 'n8n-workflow';

import { canonicalJson, isObject, listOf, objectOf, sameJson, typeOf, valuesByKey } from '../json';
import { oncePerObject, remembered } from '../memo';
import { unlessThrown } from '../problem';

const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const MAX_UNION_DEPTH = 100;
const NOTHING = { enum: [] };

export interface Choice {
	value: JsonValue;
	title?: string;
}

/**
 * What a JSON Schema says of one value, with `$ref` and `allOf` followed.
 * It may allow more than the schema does, and never less. Undefined means "no restriction".
 */
export interface Shape {
	/** The value must fit all of these parts, and one shape in each of these unions. */
	parts: JsonObject[];
	unions: Shape[][];
	types?: string[];
	choices?: Choice[];
	required: Set<string>;
	/** To show it: the parts as one, with "or null" merged in, and the variants that leaves. */
	keywords: JsonObject;
	variants: Shape[];
	root: JsonObject;
}

/** The shape of a schema, or of what fits all these parts of it. Each is made once, when first asked for. */
export function shapeOf(root: JsonObject, given: unknown[] = [root], depth = 0): Shape {
	const { ids, shapes } = knownOf(root);
	const parts = schemasIn(given);
	const key = parts.map((part) => remembered(ids, part, () => ids.size)).join();
	if (depth > MAX_UNION_DEPTH) return shapeOf(root, []);
	return remembered(shapes, key, () => {
		// A union that holds itself finds this.
		shapes.set(key, read(root, [], depth));
		return read(root, withLinked(root, parts), depth);
	});
}

const knownOf = oncePerObject(() => ({
	ids: new Map<JsonObject, number>(),
	shapes: new Map<string, Shape>(),
}));

/** Zod writes `false` as `{ not: {} }`. */
const schemasIn = (given: unknown[]): JsonObject[] =>
	given
		.map((part) => (part === false || sameJson(objectOf(part).not, {}) ? NOTHING : part))
		.filter(isObject);

/** These parts and all that they bring in: by `$ref`, by `allOf` and by the links that `more` picks. */
export function withLinked(
	root: JsonObject,
	given: JsonObject[],
	more: (part: JsonObject) => unknown[] = () => [],
): JsonObject[] {
	const parts = new Set(given);
	for (const part of parts) {
		const linked = [targetOf(root, part), ...listOf(part.allOf), ...more(part)];
		for (const each of schemasIn(linked)) parts.add(each);
	}
	return [...parts];
}

/** An inner `$id` changes what references mean. */
const hasInnerId = oncePerObject((root: JsonObject) =>
	/"\$id":"[^#]/.test(JSON.stringify({ ...root, $id: null })),
);

/** Undefined for a `$ref` that points nowhere. One to a URL or an anchor allows anything. */
export function targetOf(root: JsonObject, { $ref }: JsonObject): unknown {
	if (typeof $ref !== 'string' || !/^#(\/|$)/.test($ref) || hasInnerId(root)) return true;
	const steps = (unlessThrown(() => decodeURIComponent($ref)) ?? $ref).split('/').slice(1);
	return steps
		.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
		.reduce(ownValue, root);
}

const ownValue = (holder: unknown, key: string): unknown =>
	Object.hasOwn(Object(holder), key) ? (holder as JsonObject)[key] : undefined;

function read(root: JsonObject, parts: JsonObject[], depth: number): Shape {
	const unions = parts
		.flatMap(({ anyOf, oneOf }) => [listOf(anyOf), listOf(oneOf)])
		.filter((union) => union.length > 0)
		.map((union) => union.map((variant) => shapeOf(root, [variant], depth + 1)));
	// Generators write an optional value as a union with null, or with a variant that nothing fits.
	const withoutNull = unions.map((union) =>
		union.filter(({ types }) => types?.some((type) => type !== 'null') ?? true),
	);
	const optional = withoutNull.filter((union) => union.length === 1).flat();

	const rules = [...parts.map(rulesOf), ...unions.map(rulesOfUnion)];
	const named = dedupe(rules.flatMap(({ types }) => types ?? []));
	const types = named.filter((type) => rules.every((rule) => allows(rule.types, type)));
	if (parts.some(({ nullable }) => nullable === true)) types.push('null');
	const [choices, ...otherChoices] = rules.flatMap((rule) => (rule.choices ? [rule.choices] : []));
	return {
		root,
		parts,
		unions,
		types: rules.some((rule) => rule.types) ? dedupe(types) : undefined,
		choices: choices?.filter(({ value }) => otherChoices.every((each) => isAmong(each, value))),
		required: new Set(rules.flatMap(({ required }) => [...required])),
		keywords: merged([...parts, ...optional.map(({ keywords }) => keywords)]),
		variants: withoutNull.find((union) => union.length > 1) ?? optional[0]?.variants ?? [],
	};
}

type Rules = Pick<Shape, 'types' | 'choices' | 'required'>;

function rulesOf(part: JsonObject): Rules {
	const listed = Array.isArray(part.enum) ? listOf(part.enum) : undefined;
	let values = part.type === 'null' ? [null] : 'const' in part ? [part.const] : listed;
	// Gemini writes every choice as text.
	if (part.type === 'INTEGER') values = values?.map((each) => (isText(each) ? Number(each) : each));
	const title = values?.length === 1 && isText(part.title) ? part.title : undefined;
	return {
		types: typesOf(part) ?? values?.map(schemaTypeOf),
		choices: values?.map((value) => ({ value, title })),
		required: new Set(listOf(part.required).filter(isText)),
	};
}

function rulesOfUnion(union: Shape[]): Rules {
	const joined = <T>(lists: Array<T[] | undefined>): T[] | undefined =>
		lists.includes(undefined) ? undefined : (lists as T[][]).flat();
	const choices = joined(union.map((variant) => variant.choices));
	const objects = union.filter(({ types }) => allows(types, 'object'));
	const inEvery = (name: string) => objects.every(({ required }) => required.has(name));
	return {
		types: joined(union.map((variant) => variant.types)),
		choices: choices && [...new Map(choices.map((choice) => [choice.value, choice])).values()],
		required: new Set([...(objects[0]?.required ?? [])].filter(inEvery)),
	};
}

/** The outermost part's keyword wins, and fields add up. */
function merged(parts: JsonObject[]): JsonObject {
	const keywords: JsonObject = Object.fromEntries(
		valuesByKey(parts).map(([key, [first]]) => [key, first]),
	);
	if (parts.filter(({ properties }) => properties).length < 2) return keywords;
	const fields = fieldsIn(parts).map(([name, allOf]) => [name, { allOf }]);
	return { ...keywords, properties: Object.fromEntries(fields) };
}

const fieldsIn = (parts: JsonObject[]): Array<[string, JsonValue[]]> =>
	valuesByKey(parts.map(({ properties }) => objectOf(properties)));

/** Which names a pattern takes is left to BCTRL. */
export function shapeOfField({ root, parts }: Shape, name: string): Shape {
	const schemaIn = ({ properties, patternProperties, additionalProperties }: JsonObject) =>
		ownValue(properties, name) ?? (patternProperties ? true : additionalProperties);
	return shapeOf(root, parts.map(schemaIn));
}

export function shapeOfEntry({ root, parts }: Shape, index: number): Shape {
	const schemaIn = ({ prefixItems, items }: JsonObject) => listOf(prefixItems)[index] ?? items;
	return shapeOf(root, parts.map(schemaIn));
}

/** What entries are like, in the first of its variants that says so. */
export function usualEntry(shape: Shape): Shape {
	const list = [shape, ...shape.variants].find(({ keywords }) => keywords.items);
	return shapeOf(shape.root, [list?.keywords.items]);
}

/** Undefined when the part names no type, or one that JSON Schema lacks. Gemini writes them in capitals. */
export function typesOf({ type }: JsonObject): string[] | undefined {
	const names = [type].flat().map((name) => (isText(name) ? name.toLowerCase() : ''));
	return names.length > 0 && names.every((name) => TYPES.includes(name)) ? names : undefined;
}

export const isText = (value: unknown): value is string => typeof value === 'string';

export const schemaTypeOf = (value: JsonValue): string =>
	Number.isInteger(value) ? 'integer' : typeOf(value);

export const allows = (types: string[] | undefined, type: string): boolean =>
	!types || types.includes(type) || (type === 'integer' && types.includes('number'));

export const takesType = (root: JsonObject, type: string): boolean =>
	allows(shapeOf(root).types, type);

const setOf = oncePerObject(
	(all: Choice[]) => new Set(all.map(({ value }) => canonicalJson(value))),
);

export const isAmong = (choices: Choice[], value: JsonValue): boolean =>
	setOf(choices).has(canonicalJson(value));

/** The parts that apply to some values only. A list in their place names required fields. */
const conditionalParts = (part: JsonObject): unknown[] => [
	...[part.anyOf, part.oneOf, part.if, part.then, part.else].flat(),
	...[part.dependencies, part.dependentRequired, part.dependentSchemas]
		.flatMap((byField) => Object.values(objectOf(byField)))
		.map((each) => (Array.isArray(each) ? { required: each } : each)),
];

/** Each field that is named anywhere for an object, required ones first, and whether it may have others. */
export const topLevelOf = oncePerObject(({ root, parts, required }: Shape) => {
	const possible = withLinked(root, parts, conditionalParts);
	const [always, sometimes] = [new Map(fieldsIn(parts)), new Map(fieldsIn(possible))];
	const mentioned = possible.flatMap((part) => listOf(part.required).filter(isText));
	const fields = [...required, ...sometimes.keys(), ...mentioned].map((name): [string, Shape] => [
		name,
		shapeOf(root, always.get(name) ?? [{ anyOf: sometimes.get(name) }]),
	]);
	const others = possible.flatMap(
		(part) =>
			part.patternProperties ?? part.additionalProperties ?? part.unevaluatedProperties ?? [],
	);
	const listsFields = others.length > 0 || possible.some((part) => 'properties' in part);
	return { fields: new Map(fields), takesAny: !listsFields || others.some(Boolean) };
});

export const fieldsOf = (root: JsonObject): Map<string, Shape> => topLevelOf(shapeOf(root)).fields;

export const takesAnyField = (root: JsonObject): boolean => topLevelOf(shapeOf(root)).takesAny;

export const takesField = (root: JsonObject, name: string): boolean =>
	takesAnyField(root) || fieldsOf(root).has(name);

export function descriptionOf(shape: Shape): string | undefined {
	return [shape, ...shape.variants].map(({ keywords }) => keywords.description).find(isText);
}
