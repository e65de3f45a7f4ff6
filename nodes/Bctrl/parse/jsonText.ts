import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject, typeOf } from '../json';
import { Problem } from '../problem';
import { empty, flattened, type Parser } from './scalars';

const MAX_DEPTH = 200;
const STRING_LITERAL = /"[^"\\]*(?:\\.[^"\\]*)*"?/g;

const slips: Array<[outsideStrings: RegExp, hint: string]> = [
	[/[“”„‘’]/, 'Replace the curly quotes with straight ones (")'],
	[/\{\{/, 'To use {{ }}, switch the field from Fixed to Expression'],
	[/\/[/*]/, 'Remove the comments: JSON has none'],
	[/,\s*[}\]]/, 'Remove the comma before the closing bracket'],
	[/'/, 'Use double quotes instead of single ones'],
	[/[^\S \t\r\n]|\p{Cf}/u, 'Replace the non-breaking or invisible spaces with plain ones'],
	[/""""/, 'Undo the doubled quotes, which a spreadsheet adds on copying'],
];

/** JSON as text or as a ready value. */
export const json: Parser<JsonValue> = (value) => {
	if (value === undefined) throw empty();
	const result = typeof value === 'string' ? parse(unwrap(value)) : value;
	assertSendable(result, MAX_DEPTH);
	// A ready value may hold dates or undefined, which must compare as they will be sent.
	return (result === value ? JSON.parse(JSON.stringify(value)) : result) as JsonValue;
};

/** JSON whose numbers are data, such as IDs, that must not be rounded on the way. */
export const exactJson: Parser<JsonValue> = (value) => {
	const result = json(value);
	const long =
		typeof value === 'string' && outsideStrings(value).match(/(?<![.\d])\d{16,}\b(?!\.)/g);
	const rounded = (long || []).find((digits) => String(Number(digits)) !== digits);
	if (rounded) {
		throw new Problem(
			`holds a number that is too long to send exactly: ${rounded.slice(0, 30)}`,
			'Put it in double quotes to send it as text',
		);
	}
	return result;
};

export function asObject(value: unknown): JsonObject {
	if (isObject(value)) return value;
	throw new Problem(
		`must be a JSON object, but is of type ${typeOf(value)}`,
		'Give one object in curly braces, without quotes or square brackets around it',
	);
}

export const jsonObject: Parser<JsonObject> = (value) => asObject(json(value));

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
	const slip = slips.find(([pattern]) => pattern.test(syntax));
	return new Problem(
		`is not valid JSON: ${error.message}`,
		slip?.[1] ?? 'Check the brackets and commas, and put text and keys in double quotes',
	);
}

const outsideStrings = (text: string): string => text.replace(STRING_LITERAL, '""');

function assertSendable(value: unknown, levelsLeft: number): void {
	if (typeof value === 'number' && !Number.isFinite(value)) {
		throw new Problem(`holds ${value}, which JSON would turn into null`, 'Give an ordinary number');
	}
	if (typeof value !== 'object' || value === null) return;
	if (levelsLeft === 0)
		throw new Problem(`is nested more than ${MAX_DEPTH} levels deep`, 'Flatten it');
	for (const child of Object.values(value)) assertSendable(child, levelsLeft - 1);
}
