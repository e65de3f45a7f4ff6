import type { JsonObject, JsonValue } from 'n8n-workflow';

import { canonicalJson, isObject } from '../json';
import { unlessThrown } from '../problem';

/** The rule on size or form that a value breaks, if any. It continues a sentence about the value. */
export function brokenBound(schema: JsonObject, value: JsonValue): string | undefined {
	if (typeof value === 'number') return brokenByNumber(schema, value);
	if (typeof value === 'string') {
		const { pattern } = schema;
		if (typeof pattern === 'string' && matches(pattern, value) === false) {
			return `must match the pattern ${pattern.slice(0, 200)}`;
		}
		return brokenCount(schema, 'Length', 'characters', () => [...value].length);
	}
	if (Array.isArray(value)) {
		if (schema.uniqueItems === true && new Set(value.map(canonicalJson)).size < value.length) {
			return 'must not repeat an entry';
		}
		return brokenCount(schema, 'Items', 'entries', () => value.length);
	}
	if (!isObject(value)) return undefined;
	return brokenCount(schema, 'Properties', 'fields', () => Object.keys(value).length);
}

function brokenByNumber(schema: JsonObject, value: number): string | undefined {
	const { minimum, maximum, exclusiveMinimum: above, exclusiveMaximum: below, multipleOf } = schema;
	if (typeof above === 'number' && value <= above) return `must be more than ${above}`;
	if (typeof below === 'number' && value >= below) return `must be less than ${below}`;
	if (typeof minimum === 'number' && value < minimum) return `must be at least ${minimum}`;
	if (typeof maximum === 'number' && value > maximum) return `must be at most ${maximum}`;
	const isBroken = Number.isInteger(multipleOf) && Math.abs(value % Number(multipleOf)) > 0;
	return isBroken ? `must be a multiple of ${multipleOf}` : undefined;
}

/** For `minLength` and `maxLength`, and their like. */
function brokenCount(schema: JsonObject, keyword: string, unit: string, count: () => number) {
	const [least, most] = [schema[`min${keyword}`], schema[`max${keyword}`]];
	if (typeof least === 'number' && count() < least) return `must have ${least} or more ${unit}`;
	if (typeof most === 'number' && count() > most) return `must have ${most} or fewer ${unit}`;
	return undefined;
}

/** Whether the schema says something about this value that only BCTRL can judge. */
export function isLeftToBctrl(schema: JsonObject, value: JsonValue): boolean {
	const has = (...keywords: string[]): boolean => keywords.some((keyword) => keyword in schema);
	if (has('$dynamicRef', '$recursiveRef')) return true;
	if (typeof value === 'string') {
		const { pattern } = schema;
		return has('format') || (typeof pattern === 'string' && matches(pattern, value) === undefined);
	}
	// Validators differ on whether 0.3 is a multiple of 0.1.
	if (typeof value === 'number') return has('multipleOf') && !Number.isInteger(schema.multipleOf);
	if (Array.isArray(value)) return has('contains', 'unevaluatedItems');
	return isObject(value) && has('propertyNames', 'unevaluatedProperties');
}

const LONGEST_PATTERN = 200;
const MAX_PATTERN_STEPS = 1_000_000;

/**
 * Undefined when it is left to BCTRL: the pattern is in another dialect, or might be slow on this
 * text, which would freeze all of n8n. A time limit would make the answer depend on n8n's load.
 */
export function matches(pattern: string, text: string): boolean | undefined {
	const repeatsGroup = /\)[*+{]|\\[1-9k]/.test(pattern);
	if (repeatsGroup || pattern.length > LONGEST_PATTERN) return undefined;
	const count = (marks: RegExp): number => pattern.match(marks)?.length ?? 0;
	// Each repeat may end anywhere in the text, and a match without an anchor may start anywhere.
	const openEnds = count(/[*+]|,\d*\}/g) + (/^\^[^|]*$/.test(pattern) ? 0 : 1);
	const ways = (text.length + 1) ** openEnds * 2 ** count(/[?|]/g);
	if (ways * pattern.length > MAX_PATTERN_STEPS) return undefined;
	return unlessThrown(() => new RegExp(pattern, 'u').test(text));
}
