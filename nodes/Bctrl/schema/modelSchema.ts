import { dedupe, type JsonObject, type JsonValue } from 'n8n-workflow';

import { objectOf, sameJson } from '../json';
import { quote, unlessThrown } from '../problem';
import { schemaTypeOf, shapeOf, topLevelOf, type Shape } from './shape';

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
	const whole = inlined(shapeOf(root));
	if (!whole) {
		const required = [...shapeOf(root).required].slice(0, 50).map(quote).join(', ') || 'none';
		const description = `${AS_TEXT} It has too many fields to list, and requires: ${required}.`;
		return { type: 'string', description };
	}
	const part = { ...whole, type: 'object' };
	const { fields, takesAny } = topLevelOf(shapeOf(part));
	if (fields.size > 0 || takesAny) return plain(part) ?? asText(part);
	return { type: 'string', description: 'There are no arguments. Give "{}".' };
}

/** Undefined for a value that text could not be told from, so that what holds it is given as JSON. */
function plain(part: JsonObject): JsonObject | undefined {
	const { types, choices = [] } = shapeOf(part);
	const implied = part.properties ? ['object'] : part.items ? ['array'] : [];
	const kinds = (types ?? implied).filter(
		(type) => type !== 'null' && !(type === 'integer' && types?.includes('number')),
	);
	if (kinds.length === 0) return undefined;
	const [type, other] = kinds;
	if (kinds.every((kind) => kind === 'object' || kind === 'array')) {
		const form = !other && (type === 'object' ? objectForm(part) : listForm(part));
		return form ? described(form, part) : asText(part);
	}
	// n8n turns a single choice into `const`. Gemini takes neither that, nor an empty choice.
	const values = dedupe(choices.map(({ value }) => value)).filter((each) => each !== null);
	const isEnum = values.length > 1 && values.every((each) => each && typeof each === 'string');
	return other ? undefined : described({ type, ...(isEnum && { enum: values }) }, part);
}

/** Gemini takes no object without fields. */
function objectForm(part: JsonObject): JsonObject | undefined {
	const declared = objectOf(part.properties);
	const { fields, takesAny } = topLevelOf(shapeOf(part));
	const names = [...fields.keys()].filter((name) => declared[name] !== false);
	const forms = names.map((name) => [
		name,
		FIELD_NAME.test(name) && plain(objectOf(declared[name])),
	]);
	if (forms.length === 0 || forms.some(([, form]) => !form)) return undefined;
	// A model may have no way to give null. A field that it leaves out is sent as that.
	const required = names.filter(
		(name) => shapeOf(part).required.has(name) && !fields.get(name)?.types?.includes('null'),
	);
	const properties = Object.fromEntries(forms) as JsonObject;
	return { type: 'object', properties, required, additionalProperties: takesAny };
}

function listForm(part: JsonObject): JsonObject | undefined {
	const items = !part.prefixItems && plain(objectOf(part.items));
	return items ? { type: 'array', items } : undefined;
}

function described(form: JsonObject, part: JsonObject): JsonObject {
	const isShown = (key: string) =>
		!['enum', 'additionalProperties'].includes(key) || sameJson(form[key], part[key]);
	const description = inWords(part, Object.keys(form).filter(isShown));
	return description ? { ...form, description } : form;
}

const asText = (part: JsonObject): JsonObject => ({
	type: 'string',
	description: inWords(part, [], AS_TEXT),
});

/** Roughly. A larger schema is written out to a smaller depth. */
const MAX_CHARACTERS = 30_000;
const CHARACTERS_PER_PART = 20;
const DEPTHS = [12, 6, 3, 2, 1];
const MAX_CHOICES = 500;

/** The keywords that describe a value, and hold no other schema. */
const OWN_KEYWORD =
	/^(type|title|description|default|enum|const|format|pattern|multipleOf|uniqueItems|dependentRequired|content(Encoding|MediaType)|(exclusiveM|m)(in|ax)[a-zA-Z]+)$/;
const HOLDS_SCHEMAS = /^(items|prefixItems|contains|additionalProperties|not|if|then|else)$/;
const HOLDS_BY_NAME = /^(properties|patternProperties|dependentSchemas)$/;

/**
 * A schema for a model to read: of a bounded size, with each reference written out,
 * and `allOf` and "or null" merged into what holds them. Undefined if even its top level is too large.
 */
export function inlined(root: Shape): JsonObject | undefined {
	for (const depth of DEPTHS) {
		// It also throws on a default that is nested too deeply to write out.
		const schema = unlessThrown(() => toDepth(root, depth));
		if (schema) return schema;
	}
	return undefined;
}

function toDepth(root: Shape, maxDepth: number): JsonObject {
	let characters = 0;

	function write(shape: Shape, outer: Shape[]): JsonValue {
		if (shape.types?.length === 0) return false;
		if (shape.parts.length === 0) return true;
		const written = ownKeywords(shape);
		const isCut = outer.length === maxDepth || outer.includes(shape);
		const names = !isCut && Object.keys(objectOf(shape.keywords.properties));
		characters += JSON.stringify([written, names]).length + CHARACTERS_PER_PART;
		if (characters > MAX_CHARACTERS) throw new RangeError('The schema is too large');

		const inner = (part: JsonValue): JsonValue =>
			Array.isArray(part) ? part.map(inner) : write(shapeOf(root.root, [part]), [...outer, shape]);
		for (const [key, held] of Object.entries(shape.keywords)) {
			if (!HOLDS_SCHEMAS.test(key) && !HOLDS_BY_NAME.test(key)) continue;
			if (isCut) return { ...written, $comment: 'Its details are left out here' };
			written[key] = HOLDS_SCHEMAS.test(key)
				? inner(held)
				: Object.fromEntries(
						Object.entries(objectOf(held)).map(([name, part]) => [name, inner(part)]),
					);
		}
		if (isCut || shape.variants.length === 0) return written;
		return { ...written, anyOf: shape.variants.map((each) => write(each, [...outer, shape])) };
	}

	return objectOf(write(root, []));
}

function ownKeywords({ keywords, required, types }: Shape): JsonObject {
	const own = Object.fromEntries(Object.entries(keywords).filter(([key]) => OWN_KEYWORD.test(key)));
	if (required.size > 0) own.required = [...required];
	if (types?.includes('null')) own.nullable = true;
	const { enum: choices, ...rest } = own;
	if (!Array.isArray(choices) || choices.length <= MAX_CHOICES) return own;
	const type = dedupe(choices.map(schemaTypeOf));
	const examples = choices.slice(0, 10);
	return { type, ...rest, $comment: `One of ${choices.length} values`, examples };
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
