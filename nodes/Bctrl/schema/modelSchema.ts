import type { JsonObject } from 'n8n-workflow';

import { isObject, listOf, objectOf, sameJson } from '../json';
import { quote } from '../parse/scalars';
import { Budget } from './budget';
import { inlined, inWords } from './inlined';
import { fieldsOf, takesAnyField } from './inputs';
import { requiredOf } from './keywords';
import { shapeReader, type Shape, type ShapeReader } from './shape';

/** Gemini's rule for a name, without those that n8n takes for keywords and drops. */
const FIELD_NAME =
	/^(?!(strict|additionalProperties|anyOf|oneOf|exclusiveMinimum|__proto__)$)[A-Za-z_]\w{0,63}$/;

const AS_TEXT = 'Give it as JSON, written in a string.';

/**
 * A tool's input schema in the form that OpenAI, Anthropic and Gemini all take after n8n's conversion:
 * one type for each value, choices of text, named fields, and lists of one kind.
 * All else is told in descriptions. Calls are checked against the original.
 */
export function modelSchema(root: JsonObject): JsonObject {
	const whole = inlined(root);
	if (!whole) {
		const required = [...requiredOf(root)].slice(0, 50).map(quote).join(', ') || 'none';
		const description = `${AS_TEXT} It has too many fields to list, and requires: ${required}.`;
		return { type: 'string', description };
	}
	const part = { ...whole, type: 'object' };
	const form = objectForm(part, shapeReader(whole, new Budget()));
	const takesNothing = fieldsOf(part).size === 0 && !takesMore(part);
	if (takesNothing) return { type: 'string', description: 'There are no arguments. Give "{}".' };
	return form ? described(form, part) : asText(part);
}

/** Undefined for a value that text could not be told from, so that what holds it is given as JSON. */
function plain(part: JsonObject, shapeOf: ShapeReader): JsonObject | undefined {
	const shape = shapeOf(part);
	const type = soleType(part, shape);
	const form =
		type === 'object'
			? objectForm(part, shapeOf)
			: type === 'array'
				? listForm(part, shapeOf)
				: type && { type, ...textChoices(shape) };
	if (form) return described(form, part, shape.types?.includes('null'));
	const isNested = shape.types?.every((each) => ['object', 'array', 'null'].includes(each));
	return isNested ? asText(part) : undefined;
}

function soleType(part: JsonObject, { types }: Shape): string | undefined {
	if (!types) return 'properties' in part ? 'object' : 'items' in part ? 'array' : undefined;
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
function objectForm(part: JsonObject, shapeOf: ShapeReader): JsonObject | undefined {
	const declared = objectOf(part.properties);
	const names = [...fieldsOf(part).keys()].filter((name) => declared[name] !== false);
	const isPlain = names.every((name) => FIELD_NAME.test(name) && Object.hasOwn(declared, name));
	const fields = isPlain
		? names.map((name) => [name, plain(objectOf(declared[name]), shapeOf)])
		: [];
	if (fields.length === 0 || fields.some(([, field]) => !field)) return undefined;
	// A model may have no way to give null. A field that it leaves out is sent as that.
	const required = names.filter(
		(name) => requiredOf(part).has(name) && !shapeOf(declared[name]).types?.includes('null'),
	);
	const properties = Object.fromEntries(fields) as JsonObject;
	return { type: 'object', properties, required, additionalProperties: takesMore(part) };
}

const takesMore = (part: JsonObject): boolean => takesAnyField(part) || 'patternProperties' in part;

function listForm(part: JsonObject, shapeOf: ShapeReader): JsonObject | undefined {
	const isUniform = isObject(part.items) && listOf(part.prefixItems).length === 0;
	const items = isUniform && plain(objectOf(part.items), shapeOf);
	return items ? { type: 'array', items } : undefined;
}

function described(form: JsonObject, part: JsonObject, takesNull = false): JsonObject {
	const isTold = (key: string): boolean =>
		!['enum', 'additionalProperties'].includes(key) || sameJson(form[key], part[key]);
	const description = inWords(
		{ ...part, ...(takesNull && { nullable: true }) },
		Object.keys(form).filter(isTold),
	);
	return description ? { ...form, description } : form;
}

const asText = (part: JsonObject): JsonObject => ({
	type: 'string',
	description: inWords(part, [], AS_TEXT),
});
