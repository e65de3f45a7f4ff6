import type { JsonValue } from 'n8n-workflow';

import { parseOrUndefined, withoutEscapedQuotes } from './json';

const STRING_OR_NUMBER = /"[^"]*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

export const isTooLong = (literal: string): boolean =>
	/^-?\d{16}/.test(literal) && Math.abs(Number(literal)) > Number.MAX_SAFE_INTEGER;

/** Like `parseOrUndefined`, but a number whose digits would change, such as a 64-bit ID, becomes text. */
export function parseKeepingDigits(text: string): JsonValue | undefined {
	const parsed = parseOrUndefined(text);
	if (parsed === undefined || !/\d{16}/.test(text)) return parsed;
	const quoted = (literal: string): string => (isTooLong(literal) ? `"${literal}"` : literal);
	return parseOrUndefined(withoutEscapedQuotes(text).replace(STRING_OR_NUMBER, quoted));
}
