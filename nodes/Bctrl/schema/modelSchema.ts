import { dedupe, type JsonObject, type JsonValue } from 'n8n-workflow';

import { listOf, objectOf, sameJson, valuesByKey } from '../json';
import { quote } from '../parse/scalars';
import { unlessThrown } from '../problem';
import {
	ANYTHING,
	HOLDS_LIST,
	HOLDS_MAP,
	HOLDS_ONE,
	holdsSchemas,
	LEFT_TO_BCTRL,
	normalised,
	NOTHING,
	schemaTypeOf,
	type Schema,
} from './normalForm';
import { shapeOf, topLevelOf, type Shape } from './shape';

/** Gemini's rule for a name, without those that n8n takes for keywords and drops. */
const FIELD_NAME =
	/^(?!(strict|additionalProperties|anyOf|oneOf|exclusiveMinimum|__proto__)$)[A-Za-z_]\w{0,63}$/;

const AS_TEXT = 'Give it as JSON, written in a string.';

/**
 * A tool's input schema in the form that OpenAI, Anthropic and Gemini all take after n8n's conversion:
 * one type for each value, choices of text, named fields, and lists of one kind.
 * All else is said in descriptions. Calls are checked against the original.
 */
export function modelSchema(root: JsonObject): JsonObject {
	const whole = inlined(normalised(root));
	if (!whole) {
		const required = [...normalised(root).required].slice(0, 50).map(quote).join(', ') || 'none';
		const description = `${AS_TEXT} It has too many fields to list, and requires: ${required}.`;
		return { type: 'string', description };
	}
	const part = normalised({ ...whole, type: 'object' });
	const form = objectForm(part);
	const takesNothing = topLevelOf(part).fields.size === 0 && !takesMore(part);
	if (takesNothing) return { type: 'string', description: 'There are no arguments. Give "{}".' };
	return form ? described(form, part) : asText(part);
}

/** Undefined for a value that text could not be told from, so that what holds it is given as JSON. */
function plain(part: Schema): JsonObject | undefined {
	const shape = shapeOf(part);
	const type = soleType(part, shape);
	const form =
		type === 'object'
			? objectForm(part)
			: type === 'array'
				? listForm(part)
				: type && { type, ...textChoices(shape) };
	if (form) return described(form, part, shape.types?.includes('null'));
	const isNested = shape.types?.every((each) => ['object', 'array', 'null'].includes(each));
	return isNested ? asText(part) : undefined;
}

function soleType(part: Schema, { types }: Shape): string | undefined {
	if (!types) return part.keywords.properties ? 'object' : part.items ? 'array' : undefined;
	const isCovered = (type: string): boolean => type === 'integer' && types.includes('number');
	const [type, other] = types.filter((each) => each !== 'null' && !isCovered(each));
	return other ? undefined : type;
}

/** n8n turns a single choice into `const`. Gemini takes neither that, nor an empty choice. */
function textChoices({ choices = [] }: Shape): JsonObject {
	const values = [...new Set(choices.map(({ value }) => value))].filter((each) => each !== null);
	const isPlain = values.length > 1 && values.every((each) => each && typeof each === 'string');
	return isPlain ? { enum: values } : {};
}

/** Gemini takes no object without fields. */
function objectForm(part: Schema): JsonObject | undefined {
	const declared = part.properties;
	const names = [...topLevelOf(part).fields.keys()].filter(
		(name) => declared.get(name) !== NOTHING,
	);
	if (!names.every((name) => FIELD_NAME.test(name) && declared.has(name))) return undefined;
	const fields = names.map((name) => [name, plain(declared.get(name) ?? ANYTHING)]);
	if (fields.length === 0 || fields.some(([, field]) => !field)) return undefined;
	// A model may have no way to give null. A field that it leaves out is sent as that.
	const required = names.filter(
		(name) => part.required.has(name) && !shapeOf(declared.get(name)).types?.includes('null'),
	);
	const properties = Object.fromEntries(fields) as JsonObject;
	return { type: 'object', properties, required, additionalProperties: takesMore(part) };
}

const takesMore = (part: Schema): boolean =>
	topLevelOf(part).takesAny || part.patternProperties.size > 0;

function listForm(part: Schema): JsonObject | undefined {
	const items = part.items && part.prefixItems.length === 0 && plain(part.items);
	return items ? { type: 'array', items } : undefined;
}

function described(form: JsonObject, { keywords }: Schema, takesNull = false): JsonObject {
	const isShown = (key: string): boolean =>
		!['enum', 'additionalProperties'].includes(key) || sameJson(form[key], keywords[key]);
	const description = inWords(
		{ ...keywords, ...(takesNull && { nullable: true }) },
		Object.keys(form).filter(isShown),
	);
	return description ? { ...form, description } : form;
}

const asText = (part: Schema): JsonObject => ({
	type: 'string',
	description: inWords(part.keywords, [], AS_TEXT),
});

/** Roughly. A larger schema is written out to a smaller depth. */
const MAX_CHARACTERS = 30_000;
const CHARACTERS_PER_PART = 20;
const DEPTHS = [12, 6, 3, 2, 1];
const MAX_CHOICES = 500;

/** The keywords that describe a value, and hold no other schema. */
const OWN_KEYWORD =
	/^(type|nullable|title|description|default|enum|const|format|pattern|multipleOf|uniqueItems|required|content(Encoding|MediaType)|(exclusiveM|m)(in|ax)[a-zA-Z]+)$/;

/**
 * A schema for a model to read: of a bounded size, with each reference written out,
 * and `allOf` and "or null" merged into what holds them. Undefined if even its top level is too large.
 */
export function inlined(root: Schema): JsonObject | undefined {
	for (const depth of DEPTHS) {
		// It also throws on a default that is nested too deeply to write out.
		const schema = unlessThrown(() => toDepth(root, depth));
		if (schema) return schema;
	}
	return undefined;
}

function toDepth(root: Schema, maxDepth: number): JsonObject {
	let characters = 0;

	function write(part: Schema, depth: number, outer: Schema[]): JsonValue {
		const written = ownKeywords(part);
		const names = depth > 0 && [...part.properties.keys()];
		characters += JSON.stringify([written, names]).length + CHARACTERS_PER_PART;
		if (characters > MAX_CHARACTERS) throw new RangeError('The schema is too large');
		if (part === ANYTHING || part === NOTHING) return part === ANYTHING;
		const isTooDeep = depth === 0 && Object.keys(part.keywords).some(holdsSchemas);
		if (isTooDeep || outer.includes(part) || part === LEFT_TO_BCTRL) {
			return { ...written, $comment: 'Its details are left out here' };
		}

		const { allOf, ...rest } = withoutOptionalUnion(part);
		const inner = (child: Schema): JsonValue => write(child, depth - 1, [...outer, part]);
		if (rest.keywords.nullable === true) written.nullable = true;
		for (const key of HOLDS_MAP.filter((each) => each in part.keywords)) {
			written[key] = Object.fromEntries(
				[...rest[key]].map(([name, field]) => [name, inner(field)]),
			);
		}
		for (const key of HOLDS_LIST) {
			if (key !== 'allOf' && rest[key].length > 0) written[key] = rest[key].map(inner);
		}
		for (const key of HOLDS_ONE) if (rest[key]) written[key] = inner(rest[key]);
		return allOf.map((each) => write(each, depth, [...outer, part])).reduce(merged, written);
	}

	return objectOf(write(root, maxDepth, []));
}

function ownKeywords({ keywords }: Schema): JsonObject {
	const own = Object.fromEntries(Object.entries(keywords).filter(([key]) => OWN_KEYWORD.test(key)));
	const { enum: choices, ...rest } = own;
	if (!Array.isArray(choices) || choices.length <= MAX_CHOICES) return own;
	const type = dedupe(choices.map(schemaTypeOf));
	const examples = choices.slice(0, 10);
	return { type, ...rest, $comment: `One of ${choices.length} values`, examples };
}

/** Generators write an optional value as a union with null, or with a variant that nothing fits. */
function withoutOptionalUnion(part: Schema): Schema {
	const isNull = ({ types }: Schema): boolean => types?.join() === 'null';
	const key = part.anyOf.length > 0 ? 'anyOf' : 'oneOf';
	const variants = part[key].filter((each) => each !== NOTHING && !isNull(each));
	if (variants.length !== 1) return part;
	const keywords = part[key].some(isNull) ? { ...part.keywords, nullable: true } : part.keywords;
	return { ...part, keywords, [key]: [], allOf: [...part.allOf, ...variants] };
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

/** A part's description, followed by its keywords, apart from those that are `shown` in another way. */
export function inWords(part: JsonObject, shown: string[], note?: string): string {
	const { description, title, ...keywords } = part;
	const rules = Object.entries(keywords)
		.filter(([key]) => !shown.includes(key))
		.map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
	const text = [description, title].find((each) => typeof each === 'string');
	return [text, note, rules.length > 0 && `(${rules.join(', ')})`].filter(Boolean).join(' ');
}
