import type { JsonObject, JsonValue } from 'n8n-workflow';

import { sameJson } from '../json';
import { asObject, exactJson, json, looksNested } from '../parse/jsonText';
import { assertIntact, isBlank } from '../parse/scalars';
import { labelled, unlessThrown } from '../problem';
import { listReadingsOf, readingsOf, refuse } from './readings';
import { allows, fieldsOf, shapeOf, shapeOfEntry, shapeOfField, type Shape } from './shape';
import { nearest, oncePerValue, validate, validator } from './validator';

/**
 * A value as its schema wants it, or a problem that says why it cannot be.
 * What is valid stays as it is, except that JSON text for an object or list that fits is parsed.
 */
export const fit = (value: unknown, root: JsonObject): JsonValue =>
	parsedIfMeant(shapeOf(root), converted(shapeOf(root), asData(value)));

/**
 * The same for a tool's input, of which each field may be such text.
 * @param isTyped False for a model's input, whose text is text wherever the schema takes that.
 */
export function fitInput(
	values: Record<string, unknown>,
	root: JsonObject,
	isTyped = true,
): JsonObject {
	const given = Object.entries(values).filter(([, value]) => value !== undefined);
	// A schema for a list would have had the input wrapped in one.
	const input = asObject(converted(shapeOf(root), mapFields(given, asData)));
	if (!isTyped) return input;
	const parsed = mapFields(Object.entries(input), (value, name) =>
		parsedIfMeant(fieldsOf(root).get(name) ?? shapeOf(root, []), value),
	);
	return sameJson(parsed, input) || validate(root, parsed) ? input : parsed;
}

/** Text stays text here, as the schema decides what it means. */
function asData(value: unknown): JsonValue {
	assertIntact(value);
	return typeof value === 'string' ? value : exactJson(value);
}

/** A problem with a field starts with its name. */
const mapFields = <T>(fields: Array<[string, T]>, change: (value: T, name: string) => JsonValue) =>
	Object.fromEntries(
		fields.map(([name, value]) => [name, labelled(name, () => change(value, name))]),
	);

function parsedIfMeant(shape: Shape, value: JsonValue): JsonValue {
	if (typeof value !== 'string' || !looksNested(value)) return value;
	const nested = unlessThrown(() => json(value));
	const isMeant = typeof nested === 'object' && nested && !validator()(shape, nested);
	return isMeant ? exactJson(value) : value;
}

/** A blank would hardly have an optional field's format or pattern, so it is left out like an unfit one. */
const rejectBlank = (value: JsonValue, isOptional: boolean, { keywords }: Shape) =>
	isOptional && value !== null && isBlank(value) && (keywords.format ?? keywords.pattern)
		? false
		: undefined;

/** Walks a shape and a value together, and converts only the parts that the shape rejects. */
function converted(whole: Shape, given: JsonValue): JsonValue {
	const check = validator(rejectBlank);

	/** The first reading of a value that the shape accepts, or else the one that comes nearest. */
	function convert(shape: Shape, value: JsonValue, isEntry = false): JsonValue {
		if (!check(shape, value)) return value;
		if (Array.isArray(value) && !allows(shape.types, 'array')) {
			// Lookups and checkboxes give a list for a single value.
			if (value.length === 1) return convert(shape, value[0]);
			if (value.length === 0 && allows(shape.types, 'boolean')) return false;
		}
		// For a list of lists, [1, 2] may mean [[1, 2]] or [[1], [2]].
		const asList = isEntry ? [] : listReadingsOf(value, shape);
		const tries = [() => value, ...readingsOf(value, shape), ...asList]
			// A faulty reading matters only if no other fits, and is explained then.
			.map((reading) => unlessThrown(reading))
			.filter((meant) => meant !== undefined)
			.map((meant) => convertInside(shape, meant));
		return tries[nearest(tries.map((each) => check(shape, each)))];
	}

	const convertInside = oncePerValue((shape, holder): JsonValue => {
		if (!holder || typeof holder !== 'object' || !check(shape, holder)) return holder;
		const changed = Array.isArray(holder)
			? holder.map((entry, at) => convert(shapeOfEntry(shape, at), entry, true))
			: convertFields(shape, holder);
		// The same object keeps what is remembered of it.
		let value: JsonValue = sameJson(changed, holder) ? holder : changed;
		for (const union of shape.unions) {
			if (union.some((variant) => !check(variant, value))) continue;
			const tries = union.map((variant) => convertInside(variant, value));
			value = tries[nearest(tries.map((each, at) => check(union[at], each)))];
		}
		return value;
	});

	function convertFields(shape: Shape, object: JsonObject): JsonObject {
		const fields = Object.entries(object).flatMap(([name, value]) => {
			const field = shapeOfField(shape, name);
			const isLeftOut = isBlank(value) && !shape.required.has(name) && check(field, value, true);
			return isLeftOut ? [] : [[name, convert(field, value)]];
		});
		// OpenAI's strict schemas write an optional field as a required one that takes null.
		const nulls = [...shape.required].filter(
			(name) => !Object.hasOwn(object, name) && shapeOfField(shape, name).types?.includes('null'),
		);
		return Object.fromEntries([...fields, ...nulls.map((name) => [name, null])]);
	}

	const result = convert(whole, given);
	const mismatch = check(whole, result);
	return mismatch ? refuse(mismatch) : result;
}
