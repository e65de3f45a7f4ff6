// How text is written to a table's cell so that it comes back as it was, and how a damaged cell is known.
import type { JsonValue } from 'n8n-workflow';

import { parseOrUndefined } from '../json';
import { oncePerObject } from '../memo';
import { Problem, quote } from '../problem';

/** Excel cuts a longer text off here, and n8n refuses to put one in an XLSX file. */
export const CELL_LIMIT = 32_767;

/** Stands for a schema that no spreadsheet's cell would hold. */
export const KEPT_SCHEMA = '(too long for a cell: Sync keeps it as it is)';

/** The word for "empty on purpose", where a blank cell is refused or keeps what there is. */
export const NONE = '(none)';

export const isNone = (value: unknown): boolean =>
	typeof value === 'string' && value.trim().toLowerCase() === NONE;

/** Those of Excel and Google Sheets in English, then in German, French, Spanish, Portuguese, Italian, Dutch and Russian. */
const FORMULA_ERRORS = new Set(
	`#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL! #ERROR! #SPILL! #CALC!
	#FIELD! #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! #GETTING_DATA
	#NV #BEZUG! #WERT! #ZAHL! #ÜBERLAUF! #VALEUR! #NOM? #NOMBRE! #NUL!
	#N/D #¡REF! #¡VALOR! #¿NOMBRE? #¡DIV/0! #¡NUM! #¡NULO! #VALOR! #NOME? #NÚM! #NULO!
	#RIF! #VALORE! #N/B #VERW! #WAARDE! #NAAM? #DEEL/0! #GETAL! #LEEG!
	#Н/Д #ССЫЛКА! #ЗНАЧ! #ИМЯ? #ДЕЛ/0! #ЧИСЛО! #ПУСТО!`.split(/\s+/),
);

/** Google Sheets adds the reason in brackets, and LibreOffice numbers its errors. */
const isFormulaError = (text: string) =>
	FORMULA_ERRORS.has(text.endsWith(')') ? text.split(' (', 1)[0] : text) ||
	/^Err:5\d\d$/.test(text);

/** What reading Windows-1252 as UTF-8, or as Latin1, leaves. */
const MISDECODED = /[\uFFFD\x80-\x9F]/;

/** Characters that files do not keep, and the starts of what n8n's XLSX reader takes for escapes. */
const NOT_KEPT =
	/[^\P{Cc}\t\n]|[\p{Cs}\uFEFF\uFFFD-\uFFFF]|_(?=x[\da-f]{4}_)|&(?=#?\w+;)|<(?=!\[CDATA\[)/giu;

/** A spreadsheet drops a leading apostrophe, and takes the others for the start of a formula. */
const FORMULA_START = /^['=+\-@＝＋－＠]/;
const BOOLEAN = /^(true|false|wahr|falsch|vrai|faux|verdade(i)?ro|vero|falso|(on)?waar)$/i;
/** The words that a number, a date or a time may hold. */
const IN_A_NUMBER =
	/^(e|t|z|[ap]m?|utc|gmt|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}{0,6}|(mon|tue|wed|thu|fri|sat|sun)(\p{L}{0,3}day)?)$/iu;

function mayBeNumberOrDate(text: string): boolean {
	if (!/\d/.test(text)) return false;
	const words = text.match(/\p{L}+/gu) ?? [];
	// One word after a number may be a currency or a month, in any language.
	return (words.length === 1 && /^\d/.test(text)) || words.every((word) => IN_A_NUMBER.test(word));
}

const needsQuotes = (text: string): boolean =>
	text !== fromCell(text) ||
	text.search(NOT_KEPT) >= 0 ||
	[FORMULA_START, BOOLEAN].some((pattern) => pattern.test(text)) ||
	isFormulaError(text) ||
	mayBeNumberOrDate(text);

/** JSON that every table keeps. */
export function jsonCell(value: JsonValue): string {
	const json = JSON.stringify(value).replace(
		NOT_KEPT,
		(character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);
	// At just that length it would be taken for a cell that was cut off.
	return json.length === CELL_LIMIT ? `${json} ` : json;
}

/** Text that a table would alter goes in quotes, as in JSON. An apostrophe would not do: some tables keep it, and some do not. */
export const toCell = (text: string): string => (needsQuotes(text) ? jsonCell(text) : text);

/** Space around a cell is no part of its text. Quotes are, unless the text could not do without them. */
export function fromCell(cell: string): string {
	const text = cell.trim().replace(/\r\n?/g, '\n');
	const inner = text.startsWith('"') && parseOrUndefined(text.replaceAll('\n', '\\n'));
	return typeof inner === 'string' && needsQuotes(inner) ? inner : text;
}

/** A schema that is typed into the form is one object for all items. */
const hasMisdecoded = oncePerObject((value: object) => MISDECODED.test(JSON.stringify(value)));

export const isMisdecoded = (value: unknown): boolean =>
	typeof value === 'string'
		? MISDECODED.test(value)
		: typeof value === 'object' && value !== null && hasMisdecoded(value);

export const wrongEncoding = (): Problem =>
	new Problem(
		'has characters that were lost to a wrong encoding, which show as \uFFFD or as a box',
		'Save the file as UTF-8 ("CSV UTF-8" in Excel) or as XLSX, and leave \'Encoding\' at UTF-8 in the node that reads it',
	);

export function assertNoFormulaError(value: unknown): void {
	if (typeof value !== 'string' || !isFormulaError(value.trim())) return;
	throw new Problem(
		`holds the formula error ${quote(value.trim())}`,
		'Mend the formula in that cell of the table',
	);
}

/** Refuses what a spreadsheet or a wrong encoding has left of a value. */
export function assertUndamaged(value: unknown): void {
	if (isMisdecoded(value)) throw wrongEncoding();
	assertNoFormulaError(value);
	if (typeof value === 'string' && value.length === CELL_LIMIT) {
		throw new Problem(
			'has exactly 32,767 characters, so a spreadsheet has cut it off',
			'Keep such a long text in a Data Table or a JSON file',
		);
	}
}
