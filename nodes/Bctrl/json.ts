import type { JsonObject, JsonValue } from 'n8n-workflow';
import { createHash } from 'node:crypto';

import { byKey } from './memo';

export const isObject = (value: unknown): value is JsonObject =>
	typeof value === 'object' && value !== null && !Array.isArray(value);

/** A Date or a Luxon DateTime. Not by `instanceof`, as n8n's sandbox has classes of its own. */
export const isDate = (value: unknown): value is { toJSON(): string | null } =>
	isObject(value) &&
	typeof value.toJSON === 'function' &&
	('getTime' in value || 'isLuxonDateTime' in value);

/** The entries of a list. Anything else has none. */
export const listOf = (value: unknown): JsonValue[] => (Array.isArray(value) ? value : []);

/** The fields of an object. Anything else has none. */
export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

export function typeOf(value: unknown): string {
	if (value === null) return 'null';
	return Array.isArray(value) ? 'array' : typeof value;
}

/** Undefined for text that is not JSON. */
export function parseOrUndefined(text: string): JsonValue | undefined {
	try {
		return JSON.parse(text) as JsonValue;
	} catch {
		return undefined;
	}
}

/** The same JSON, with every string as `"[^"]*"`. A pattern that steps over escapes overflows on millions. */
export const withoutEscapedQuotes = (text: string): string =>
	text.replaceAll('\\\\', '\\u005c').replaceAll('\\"', '\\u0022');

/** Equality in which the order of keys does not count. */
export function sameJson(a: unknown, b: unknown): boolean {
	if (a === b || !a || typeof a !== 'object' || typeOf(a) !== typeOf(b)) return a === b;
	const [entries, other] = [Object.entries(a), b as JsonObject];
	return (
		entries.length === Object.keys(other).length &&
		entries.every(([key, value]) => Object.hasOwn(other, key) && sameJson(value, other[key]))
	);
}

/** The same text for values that are the same JSON. */
export const canonicalJson = (value: JsonValue): string =>
	JSON.stringify(value, (_, part: unknown) =>
		isObject(part)
			? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
			: part,
	);

export const sameMembers = (a: string[], b: string[]): boolean =>
	a.every((entry) => b.includes(entry)) && b.every((entry) => a.includes(entry));

/** Gathers the values that several objects hold under each key. */
export function valuesByKey(objects: JsonObject[]): Array<[string, JsonValue[]]> {
	const fields = byKey(objects.flatMap(Object.entries), ([key]) => key);
	return [...fields].map(([key, all]) => [key, all.map(([, value]) => value)]);
}

/** Lets a value be recognised later without keeping it. */
export const hashOf = (value: unknown): string =>
	createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 22);
