import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isDate, isObject, typeOf, withoutEscapedQuotes } from '../json';
import { mayBeRounded, roundedNumbersIn, tooLong } from '../longNumbers';
import { Problem } from '../problem';
import { assertIntact, empty, type Parser } from './scalars';

const MAX_DEPTH = 200;

/** JSON as text or as a ready value. */
export const json: Parser<JsonValue> = (value) => read(value, () => true);

/** JSON that is data, so that nothing in it may have been rounded or garbled on the way. */
export const exactJson: Parser<JsonValue> = (value) => read(value, () => false, assertIntact);

/** JSON in which a long number may be rounded only under the keys that match. */
export const jsonRoundingOnly = (keys: RegExp, value: unknown): JsonValue =>
	read(value, (key) => keys.test(key));

/** Whether text is meant as a JSON object or list, valid or not. */
export const looksNested = (text: string): boolean => /^\s*(```|[{[])/.test(text);

export function asObject(value: unknown): JsonObject {
	if (isObject(value)) return value;
	throw new Problem(
		`must be a JSON object, but is of type ${typeOf(value)}`,
		'Give one object in curly braces, without quotes or square brackets around it',
	);
}

export const jsonObject: Parser<JsonObject> = (value) => asObject(json(value));

function read(
	value: unknown,
	mayRound: (key: string) => boolean,
	checkPart?: (part: unknown) => void,
): JsonValue {
	if (value === undefined) throw empty();
	const result = typeof value === 'string' ? parse(unwrap(value)) : value;
	// Text shows which numbers its parsing rounds. Of a ready number, only its size tells.
	const typed = typeof value === 'string' ? roundedNumbersIn(outsideStrings(value)) : undefined;

	function check(part: unknown, key: string, depth: number): void {
		if (typeof part === 'number') {
			if (!Number.isFinite(part)) {
				throw new Problem(
					`holds ${part}, which JSON would turn into null`,
					'Give an ordinary number',
				);
			}
			const isRounded = typed ? typed.has(part) : mayBeRounded(part);
			if (isRounded && !mayRound(key)) throw tooLong(typed?.get(part) ?? part);
		}
		checkPart?.(part);
		if (typeof part !== 'object' || part === null) return;
		// JSON would turn an invalid date into null.
		if (isDate(part)) return assertIntact(part);
		if (depth === MAX_DEPTH) {
			throw new Problem(`is nested more than ${MAX_DEPTH} levels deep`, 'Flatten it');
		}
		for (const [name, child] of Object.entries(part)) check(child, name, depth + 1);
	}
	check(result, '', 0);
	// A ready value may hold dates or undefined, which must compare as they will be sent.
	return (result === value ? JSON.parse(JSON.stringify(value)) : result) as JsonValue;
}

/** Drops a byte-order mark, and a code fence if it wraps the whole text. */
function unwrap(text: string): string {
	const bare = text.trim();
	const isFenced = bare.startsWith('```') && bare.endsWith('```');
	return isFenced ? bare.slice(3, -3).replace(/^ ?(json\w?|[a-z]+(?= *\r?\n\s*\S))/i, '') : bare;
}

function parse(text: string): unknown {
	if (text.trim() === '') throw empty();
	assertIntact(text);
	try {
		return JSON.parse(text);
	} catch (error) {
		throw notJson(error as SyntaxError);
	}
}

const notJson = ({ message }: SyntaxError): Problem =>
	new Problem(
		`is not valid JSON: ${message}`,
		'Put text and keys in straight double quotes, and leave out comments and a comma before a closing bracket. To use {{ }}, switch the field from Fixed to Expression',
	);

const outsideStrings = (text: string): string =>
	withoutEscapedQuotes(text).replace(/"[^"]*"?/g, '""');
