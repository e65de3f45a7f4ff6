import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isDate, isObject, typeOf, withoutEscapedQuotes } from '../json';
import { Problem } from '../problem';
import { mayBeRounded, roundedNumbersIn, tooLong } from './longNumbers';
import { assertIntact, empty, flattened, type Parser } from './scalars';

const MAX_DEPTH = 200;
/** After any comments: a document marker, a list entry or a bare key. */
const YAML = /^\s*(#[^\n]*\n\s*){0,50}(---|- |[\w$-]+:(\s|$))/;

/** Sees each part of a value, with the key that it is under. */
type Inspect = (part: unknown, key: string) => void;

const slips: Array<[outsideStrings: RegExp, hint: string]> = [
	[/[“”„‘’]/, 'Replace the curly quotes with straight ones (")'],
	[/\{\{/, 'To use {{ }}, switch the field from Fixed to Expression'],
	[/\/[/*]/, 'Remove the comments: JSON has none'],
	[/,\s*[}\]]/, 'Remove the comma before the closing bracket'],
	[/'/, 'Use double quotes instead of single ones'],
	[/[^\S \t\r\n]|\p{Cf}/u, 'Replace the non-breaking or invisible spaces with plain ones'],
	[
		/\b(NaN|Infinity|undefined)\b/,
		'Write null for a missing value: JSON has no NaN, Infinity or undefined',
	],
	[
		/[:,[]\s*(True|False|None)\b/,
		"Write true, false and null instead of Python's True, False and None",
	],
	[/""""/, 'Undo the doubled quotes, which a spreadsheet adds on copying'],
];

/** JSON as text or as a ready value. */
export const json: Parser<JsonValue> = (value) => read(value, () => {});

/** JSON that is data, so that nothing in it may have been rounded or garbled on the way. */
export const exactJson: Parser<JsonValue> = (value) => {
	const assertExact = roundingCheck(value);
	return read(value, (part) => {
		assertIntact(part);
		assertExact(part);
	});
};

/** JSON in which a long number may be rounded only under the keys that match. */
export function jsonRoundingOnly(keys: RegExp, value: unknown): JsonValue {
	const assertExact = roundingCheck(value);
	return read(value, (part, key) => keys.test(key) || assertExact(part));
}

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

function read(value: unknown, inspect: Inspect): JsonValue {
	if (value === undefined) throw empty();
	const result = typeof value === 'string' ? parse(unwrap(value)) : value;
	assertSendable(result, '', MAX_DEPTH, inspect);
	// A ready value may hold dates or undefined, which must compare as they will be sent.
	return (result === value ? JSON.parse(JSON.stringify(value)) : result) as JsonValue;
}

/** Text shows which numbers its parsing rounds. Of a ready number, only its size tells. */
function roundingCheck(source: unknown): (part: unknown) => void {
	const typed = typeof source === 'string' ? roundedNumbersIn(outsideStrings(source)) : undefined;
	return (part) => {
		if (typeof part !== 'number') return;
		if (typed ? typed.has(part) : mayBeRounded(part)) throw tooLong(typed?.get(part) ?? part);
	};
}

/** Drops a byte-order mark, and a code fence if it wraps the whole text. */
function unwrap(text: string): string {
	const bare = text.trim();
	const isFenced = bare.startsWith('```') && bare.endsWith('```');
	return isFenced ? bare.slice(3, -3).replace(/^ ?(json\w?|[a-z]+(?= *\r?\n\s*\S))/i, '') : bare;
}

function parse(text: string): unknown {
	if (text.trim() === '') throw empty();
	try {
		return JSON.parse(text);
	} catch (error) {
		throw explainSyntax(text, error as SyntaxError);
	}
}

function explainSyntax(text: string, error: SyntaxError): Problem {
	const syntax = outsideStrings(text);
	if (syntax.includes('[object Object]')) return flattened();
	if (YAML.test(text)) {
		return new Problem(
			'is YAML, not JSON',
			'Convert it to JSON, which has curly braces around an object and double quotes around keys',
		);
	}
	assertIntact(text);
	const slip = slips.find(([pattern]) => pattern.test(syntax));
	return new Problem(
		`is not valid JSON: ${error.message}`,
		slip?.[1] ?? 'Check the brackets and commas, and put text and keys in double quotes',
	);
}

const outsideStrings = (text: string): string =>
	withoutEscapedQuotes(text).replace(/"[^"]*"?/g, '""');

function assertSendable(value: unknown, key: string, levelsLeft: number, inspect: Inspect): void {
	if (typeof value === 'number' && !Number.isFinite(value)) {
		throw new Problem(`holds ${value}, which JSON would turn into null`, 'Give an ordinary number');
	}
	inspect(value, key);
	if (typeof value !== 'object' || value === null) return;
	// JSON would turn an invalid date into null.
	if (isDate(value)) return assertIntact(value);
	if (levelsLeft === 0) {
		throw new Problem(`is nested more than ${MAX_DEPTH} levels deep`, 'Flatten it');
	}
	for (const [name, child] of Object.entries(value)) {
		assertSendable(child, name, levelsLeft - 1, inspect);
	}
}
