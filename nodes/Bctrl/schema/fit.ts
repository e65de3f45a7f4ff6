import type { JsonObject, JsonValue } from 'n8n-workflow';

import { asObject, exactJson, json, looksNested } from '../parse/jsonText';
import { assertIntact } from '../parse/scalars';
import { labelled, unlessThrown } from '../problem';
import { Budget } from './budget';
import { Converter } from './converter';
import { refuse } from './explain';
import { fieldsOf } from './inputs';
import { shapeReader } from './shape';
import { isMismatch, Validator } from './validator';

/**
 * A value as its schema wants it, or a problem that says why it cannot be.
 * What is valid stays as it is, except that JSON text for an object or list that fits is parsed.
 */
export function fit(value: unknown, schema: JsonObject): JsonValue {
	const { fitted, parsedIfMeant } = fitter(schema);
	return parsedIfMeant(schema, fitted(asData(value)));
}

/**
 * The same for a tool's input, of which each field may be such text.
 * @param isTyped False for a model's input, whose text is text wherever the schema takes that.
 */
export function fitInput(
	values: Record<string, unknown>,
	schema: JsonObject,
	isTyped = true,
): JsonObject {
	const { fitted, parsedIfMeant, rejects } = fitter(schema);
	const given = Object.entries(values).filter(([, value]) => value !== undefined);
	const input = fitted(mapValues(given, (value, name) => labelled(name, () => asData(value))));
	if (!isTyped) return asObject(input);
	// A schema for a list would have had the input wrapped in one.
	const fields = Object.entries(asObject(input));
	const parsed = mapValues(fields, (value, name) =>
		labelled(name, () => parsedIfMeant(fieldsOf(schema).get(name) ?? true, value)),
	);
	return rejects(schema, parsed) ? asObject(input) : parsed;
}

function fitter(root: JsonObject) {
	const budget = new Budget();
	const shapeOf = shapeReader(root, budget);
	const validator = new Validator(root, budget);
	const rejects = (part: JsonValue, value: JsonValue) => isMismatch(validator.check(part, value));
	return {
		rejects,
		fitted(value: JsonValue): JsonValue {
			const converted = new Converter(validator, shapeOf, budget).convert(root, value);
			const verdict = validator.check(root, converted);
			return isMismatch(verdict) ? refuse(verdict, shapeOf) : converted;
		},
		parsedIfMeant(schema: JsonValue, value: JsonValue): JsonValue {
			if (typeof value !== 'string' || !looksNested(value)) return value;
			const nested = unlessThrown(() => json(value));
			const isMeant = typeof nested === 'object' && nested && !rejects(schema, nested);
			return isMeant ? exactJson(value) : value;
		},
	};
}

/** Text stays text here, as the schema decides what it means. */
function asData(value: unknown): JsonValue {
	assertIntact(value);
	return typeof value === 'string' ? value : exactJson(value);
}

const mapValues = <T>(
	entries: Array<[string, T]>,
	change: (value: T, name: string) => JsonValue,
): JsonObject => Object.fromEntries(entries.map(([name, value]) => [name, change(value, name)]));
