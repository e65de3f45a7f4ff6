import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject } from '../json';
import { remembered } from '../memo';
import {
	allows,
	isAmong,
	schemaTypeOf,
	shapeOf,
	shapeOfEntry,
	shapeOfField,
	topLevelOf,
	type Shape,
} from './shape';

/** Why a schema rejects a value. */
export interface Mismatch {
	/** The field names and list positions that lead to the part at fault. */
	path: Array<string | number>;
	/** That part. Undefined for a required field that is missing. */
	value: JsonValue | undefined;
	shape: Shape;
	/** The rule that it breaks, as in "must be at most 5". Undefined for a wrong type or choice. */
	rule?: string;
}

export const NO_SERIAL_DATE = "must be a date and not a spreadsheet's serial number";

/** True accepts a value and false rejects it, whatever its shape says. `isOptional` is for a field. */
type Overrule = (value: JsonValue, isOptional: boolean, shape: Shape) => boolean | undefined;

export const validate = (root: JsonObject, value: JsonValue, overrule?: Overrule) =>
	validator(overrule)(shapeOf(root), value);

/** Checks types, choices, fields, entries and bounds. Every other keyword is left to BCTRL. */
export function validator(overrule?: Overrule) {
	const judgeOnce = oncePerValue(judge);

	function check(shape: Shape, value: JsonValue, isOptional = false): Mismatch | undefined {
		const isAccepted = overrule?.(value, isOptional, shape);
		if (isAccepted !== undefined) return isAccepted ? undefined : { path: [], value, shape };
		return shape.parts.length > 0 ? judgeOnce(shape, value) : undefined;
	}

	function judge(shape: Shape, value: JsonValue): Mismatch | undefined {
		const { parts, types, choices, unions } = shape;
		const here = { path: [], value, shape };
		// OpenAPI's and Gemini's way to allow null.
		if (value === null && parts.some(({ nullable }) => nullable === true)) return undefined;
		if (!allows(types, schemaTypeOf(value)) || (choices && !isAmong(choices, value))) return here;
		const rule = parts.map((part) => brokenRule(part, value)).find(Boolean);
		const mismatches = [
			...checkInside(shape, value),
			...unions.map((union) => checkUnion(union, shape, value)),
			rule ? { ...here, rule } : undefined,
		].filter((each) => each !== undefined);
		return mismatches.find(namesOtherVariant) ?? mismatches[0];
	}

	function checkInside(shape: Shape, value: JsonValue): Array<Mismatch | undefined> {
		if (Array.isArray(value)) {
			return value.map((entry, at) => under(at, check(shapeOfEntry(shape, at), entry)));
		}
		if (!isObject(value)) return [];
		const missing = [...shape.required].filter((name) => !Object.hasOwn(value, name));
		return Object.entries(value)
			.map(([name, field]) =>
				under(name, check(shapeOfField(shape, name), field, !shape.required.has(name))),
			)
			.concat(missing.map((name) => ({ path: [name], value: undefined, shape })));
	}

	function checkUnion(union: Shape[], shape: Shape, value: JsonValue): Mismatch | undefined {
		const mismatches = union.map((variant) => check(variant, value));
		const meant = mismatches[nearest(mismatches)];
		if (!meant || !namesOtherVariant(meant)) return meant;
		// No variant was meant, so tell of the choices of all.
		return { ...meant, shape: topLevelOf(shape).fields.get(String(meant.path[0])) ?? meant.shape };
	}

	return check;
}

/** So that unions and references that lead to one place cost one visit. */
export function oncePerValue<T>(visit: (shape: Shape, value: JsonValue) => T): typeof visit {
	const results = new Map<Shape, Map<JsonValue, T>>();
	return (shape, value) => {
		const byValue = remembered(results, shape, () => new Map<JsonValue, T>());
		return remembered(byValue, value, () => visit(shape, value));
	};
}

const under = (step: string | number, mismatch?: Mismatch): Mismatch | undefined =>
	mismatch && { ...mismatch, path: [step, ...mismatch.path] };

const namesOtherVariant = ({ path, shape }: Mismatch): boolean =>
	path.length === 1 && shape.choices?.length === 1;

/** The position of the first try that fitted, or else of the one that was likeliest meant. */
export function nearest(tries: Array<Mismatch | undefined>): number {
	const isOfRightKind = (each?: Mismatch) => each?.rule ?? each?.path.length;
	const hasOnlyFlaw = (each?: Mismatch) => each && isOfRightKind(each) && !namesOtherVariant(each);
	const found = [
		tries.indexOf(undefined),
		tries.findIndex(hasOnlyFlaw),
		tries.findIndex(isOfRightKind),
	];
	return found.find((at) => at >= 0) ?? 0;
}

/** It continues a sentence about the value. */
function brokenRule(part: JsonObject, value: JsonValue): string | undefined {
	if (Array.isArray(value)) return outside(value.length, part.minItems, part.maxItems, ' entries');
	if (typeof value === 'string') {
		const isDate = part.format === 'date' || part.format === 'date-time';
		if (isDate && /^\d{5}(\.\d+)?$/.test(value)) return NO_SERIAL_DATE;
		const hasBound = 'minLength' in part || 'maxLength' in part;
		return hasBound
			? outside([...value].length, part.minLength, part.maxLength, ' characters')
			: undefined;
	}
	if (typeof value !== 'number') return undefined;
	const { exclusiveMinimum: above, exclusiveMaximum: below } = part;
	if (typeof above === 'number' && value <= above) return `must be more than ${above}`;
	if (typeof below === 'number' && value >= below) return `must be less than ${below}`;
	return outside(value, part.minimum, part.maximum);
}

function outside(size: number, least: JsonValue, most: JsonValue, unit = ''): string | undefined {
	const must = unit ? 'must have' : 'must be';
	if (typeof least === 'number' && size < least) return `${must} at least ${least}${unit}`;
	return typeof most === 'number' && size > most ? `${must} at most ${most}${unit}` : undefined;
}
