import { dedupe, type JsonObject, type JsonValue } from 'n8n-workflow';

import { isObject, listOf, objectOf, sameJson, valuesByKey } from '../json';
import { unlessThrown } from '../problem';
import {
	SCHEMA_KEYWORDS,
	SCHEMA_MAP_KEYWORDS,
	schemaTypeOf,
	subschemasOf,
	typesOf,
} from './keywords';
import { referencesOf } from './references';

/** Roughly. A larger schema is written out to a smaller depth. */
const MAX_CHARACTERS = 30_000;
const CHARACTERS_PER_PART = 20;
const DEPTHS = [12, 6, 3, 2, 1];
const MAX_CHOICES = 500;

/** The keywords that tell of a value, and hold no other schema. */
const OWN_KEYWORD =
	/^(type|nullable|title|description|default|enum|const|format|pattern|multipleOf|uniqueItems|required|dependentRequired|content(Encoding|MediaType)|(exclusiveM|m)(in|ax)[a-zA-Z]+)$/;

/**
 * A schema for a model to read: of a bounded size, with each reference written out,
 * and `allOf` and "or null" merged into what holds them. Undefined if even its top level is too large.
 */
export function inlined(root: JsonObject): JsonObject | undefined {
	for (const depth of DEPTHS) {
		// It also throws on a default that is nested too deeply to write out.
		const schema = unlessThrown(() => toDepth(root, depth));
		if (schema) return schema;
	}
	return undefined;
}

function toDepth(root: JsonObject, maxDepth: number): JsonObject {
	let characters = 0;

	function write(part: JsonValue, depth: number, outer: JsonValue[]): JsonValue {
		const own = isObject(part) ? ownKeywords(part) : part;
		const names = Object.keys(objectOf(objectOf(part).properties));
		characters += JSON.stringify([own, depth > 0 && names]).length + CHARACTERS_PER_PART;
		if (characters > MAX_CHARACTERS) throw new RangeError('The schema is too large');
		if (!isObject(part)) return own;
		if (outer.includes(part) || (depth === 0 && subschemasOf(part).length > 0)) {
			return { ...objectOf(own), $comment: 'Its details are left out here' };
		}

		const { allOf, ...rest } = withoutOptionalUnions(part);
		const inner = (child: JsonValue): JsonValue =>
			Array.isArray(child) ? child.map(inner) : write(child, depth - 1, [...outer, part]);
		const schema = { ...objectOf(own) };
		for (const [key, held] of Object.entries(rest)) {
			if (key === 'nullable') schema[key] = held;
			if (SCHEMA_KEYWORDS.includes(key)) schema[key] = inner(held);
			if (!SCHEMA_MAP_KEYWORDS.includes(key)) continue;
			const fields = Object.entries(objectOf(held));
			schema[key] = Object.fromEntries(fields.map(([name, field]) => [name, inner(field)]));
		}
		return [referencesOf(root).get(part) ?? true, ...listOf(allOf)]
			.filter((each) => each !== true)
			.reduce<JsonValue>((all, each) => merged(all, write(each, depth, [...outer, part])), schema);
	}

	return objectOf(write(root, maxDepth, []));
}

function ownKeywords(part: JsonObject): JsonObject {
	const own = Object.fromEntries(Object.entries(part).filter(([key]) => OWN_KEYWORD.test(key)));
	const { enum: choices, ...rest } = own;
	if (!Array.isArray(choices) || choices.length <= MAX_CHOICES) return own;
	const type = dedupe(choices.map(schemaTypeOf));
	const examples = choices.slice(0, 10);
	return { type, ...rest, $comment: `One of ${choices.length} values`, examples };
}

/** Generators write an optional value as a union with null, or with a variant that nothing fits. */
function withoutOptionalUnions(part: JsonObject): JsonObject {
	const isNull = (variant: JsonValue): boolean => typesOf(objectOf(variant))?.join() === 'null';
	const key = 'anyOf' in part ? 'anyOf' : 'oneOf';
	const { [key]: union, ...rest } = part;
	const variants = listOf(union).filter(
		(each) => each !== false && !isNull(each) && !sameJson(objectOf(each).not, {}),
	);
	if (variants.length !== 1) return part;
	const allOf = [...listOf(part.allOf), ...variants];
	return { ...rest, allOf, ...(listOf(union).some(isNull) && { nullable: true }) };
}

/** What fits both. Of two descriptions, the first is kept. */
function merged(first: JsonValue, second: JsonValue): JsonValue {
	if (first === false || second === false) return false;
	const [a, b] = [objectOf(first), objectOf(second)];
	const both = { ...b, ...a };
	for (const key of Object.keys(b).filter((each) => !sameJson(both[each], b[each]))) {
		if (key === 'properties') {
			const fields = valuesByKey([objectOf(a[key]), objectOf(b[key])]);
			both[key] = Object.fromEntries(fields.map(([name, parts]) => [name, parts.reduce(merged)]));
		} else if (key === 'required' || key === 'allOf') {
			both[key] = dedupe([...listOf(both[key]), ...listOf(b[key])]);
		} else if (!['description', 'title', 'default'].includes(key)) {
			both.allOf = [...listOf(both.allOf), { [key]: b[key] }];
		}
	}
	return both;
}

/** A part's description, followed by its keywords, apart from those that are `told` in another way. */
export function inWords(part: JsonObject, told: string[], note?: string): string {
	const { description, title, ...keywords } = part;
	const rules = Object.entries(keywords)
		.filter(([key]) => !told.includes(key))
		.map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
	const text = [description, title].find((each) => typeof each === 'string');
	return [text, note, rules.length > 0 && `(${rules.join(', ')})`].filter(Boolean).join(' ');
}
