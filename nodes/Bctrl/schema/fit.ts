import type { JsonObject, JsonValue } from 'n8n-workflow';

import { exactJson, jsonObject } from '../parse/jsonText';
import { empty, entriesOf, flag, isBlank, quote, text } from '../parse/scalars';
import { parseOrUndefined, sameJson, typeOf } from '../json';
import { labelled, Problem } from '../problem';
import { allows, type Input, type Shape } from './shape';

/** Builds a tool's input from form values. One that the schema does not name is left for BCTRL to judge. */
export function fitInput(values: Record<string, unknown>, inputs: Input[]): JsonObject {
	const result = new Map(Object.entries(jsonObject(values)));
	for (const { name, isRequired, shape, entries } of inputs) {
		const value = result.get(name);
		const isUnset = value === undefined || (isBlank(value) && !allows(shape, typeOf(value)));
		labelled(name, () => {
			if (!isUnset) result.set(name, fit(value, shape, entries));
			else if (isRequired) throw empty();
			else result.delete(name);
		});
	}
	return Object.fromEntries(result);
}

/** Converts a value only where its shape calls for another type. */
export function fit(value: unknown, shape: Shape, entries?: Shape): JsonValue {
	const candidate = typeof value === 'string' ? fromText(value, shape, entries) : value;
	const isScalar = ['number', 'boolean'].includes(typeof candidate);
	const result = isScalar && !fits(candidate, shape) ? fromScalar(candidate, shape) : candidate;
	if (fits(result, shape)) return result as JsonValue;
	const expected = shape.choices?.map(quote) ?? shape.types ?? [];
	throw new Problem(`cannot be ${quote(value)}`, `The tool expects ${expected.join(' or ')}`);
}

function fits(value: unknown, shape: Shape): boolean {
	if (value === null) return allows(shape, 'null');
	const type = Number.isInteger(value) ? 'integer' : typeOf(value);
	return allows(shape, type) && (shape.choices?.some((each) => sameJson(each, value)) ?? true);
}

function fromText(typed: string, shape: Shape, entries?: Shape): unknown {
	// Refuses an object that an expression flattened.
	if (!isBlank(typed)) text(typed);
	const bare = typed.trim();
	const looksNested = /^(```|[{[])/.test(bare);
	if (fits(typed, shape)) {
		const nested = looksNested ? parseOrUndefined(bare) : undefined;
		return nested !== undefined && fits(nested, shape) ? exactJson(bare) : typed;
	}
	if (fits(bare, shape)) return bare;
	if (looksNested) return exactJson(bare);
	const scalar = parseOrUndefined(bare) === undefined ? undefined : exactJson(bare);
	if (scalar !== undefined && fits(scalar, shape)) return scalar;
	if (entries && allows(shape, 'array')) return entriesOf(bare).map((each) => fit(each, entries));
	return shape.types?.includes('boolean') ? flag(bare) : typed;
}

function fromScalar(value: unknown, shape: Shape): unknown {
	if (allows(shape, 'string')) return String(value);
	return allows(shape, 'boolean') ? flag(value) : value;
}
