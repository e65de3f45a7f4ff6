import type { JsonValue } from 'n8n-workflow';

import { parseOrUndefined, withoutEscapedQuotes } from './json';
import { Problem } from './problem';

const STRING_OR_NUMBER = /"[^"]*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

export const isTooLong = (literal: string): boolean =>
	/^-?\d{16}/.test(literal) && Math.abs(Number(literal)) > Number.MAX_SAFE_INTEGER;

/** Like `parseOrUndefined`, but a number whose digits would change, such as a 64-bit ID, becomes text. */
export function parseKeepingDigits(text: string): JsonValue | undefined {
	const parsed = parseOrUndefined(text);
	if (parsed === undefined || !/\d{16}/.test(text)) return parsed;
	const quoted = (literal: string) => (isTooLong(literal) ? `"${literal}"` : literal);
	return parseOrUndefined(withoutEscapedQuotes(text).replace(STRING_OR_NUMBER, quoted));
}

/**
 * Whether a number may have lost digits before it got here, as any whole number past 2^53 may.
 * A huge one with few digits, such as 6.022e23, is a measurement and not an ID.
 */
export const mayBeRounded = (number: number): boolean =>
	Number.isInteger(number) &&
	!Number.isSafeInteger(number) &&
	!/^-?\d(\.\d{1,9})?e/.test(String(number));

/** The numbers in text whose whole part is rounded by parsing, each with how it was written. */
export function roundedNumbersIn(text: string): Map<number, string> {
	const long = [...text.matchAll(/(?<![.\d])-?(\d{16,})(\.\d+)?(e[+-]?\d+)?/gi)];
	const rounded = long.filter(([, whole]) => String(Number(whole)) !== whole);
	return new Map(rounded.map(([written]) => [Number(written), written]));
}

export const tooLong = (number: number | string): Problem =>
	new Problem(
		`holds a number that is too long to send exactly: ${String(number).slice(0, 30)}`,
		'Keep it as text all the way, in double quotes within JSON, and give it to a field that takes text',
	);
