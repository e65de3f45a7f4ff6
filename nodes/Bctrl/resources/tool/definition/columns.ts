import type { INodeProperties, JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import type { ApiVersion } from '../../../http/connection';
import { sameJson } from '../../../json';
import { assertUndamaged } from '../../../parse/cellText';
import { isBlank, quote } from '../../../parse/scalars';
import { labelled, Problem } from '../../../problem';
import { secretField } from '../../secret/locator';
import { secretKey } from '../routes';
import * as fields from './fields';
import { NOTION_PREFIX, recognise, type Entry } from './formats';

/** How keys are matched: "Turn ID", "turn_id" and "TURNID" are one, and so is Notion's "property_turn_id". */
export const plainKey = (key: string): string =>
	key
		.replace(NOTION_PREFIX, '')
		.normalize('NFKC')
		.toLowerCase()
		.replace(/[^\p{L}\p{N}]/gu, '');

export const FORM_FIELDS: INodeProperties[] = [
	...Object.values(fields),
	secretField,
	...inputForm.fields,
	...outputForm.fields,
];

const LABELS = new Map(FORM_FIELDS.map(({ name, displayName }) => [name, displayName]));

const FIELDS_BY_KEY = new Map<string, INodeProperties>([
	...FORM_FIELDS.flatMap((field) =>
		[field.name, field.displayName].map((key) => [plainKey(key), field] as const),
	),
	// A Data Table allows no brackets in a column's name.
	['timeout', fields.timeoutMs],
	// OpenAI and Gemini
	['parameters', inputForm.jsonField],
	['parametersjsonschema', inputForm.jsonField],
	['response', outputForm.jsonField],
	['responsejsonschema', outputForm.jsonField],
]);

export const fieldFor = (key: string): INodeProperties | undefined =>
	FIELDS_BY_KEY.get(plainKey(key));

/** What a table or a database adds to whatever it holds. */
const ID_AND_DATES = new Set(
	['id', 'row_number', 'createdAt', 'updatedAt', 'createdTime', 'lastEditedTime'].map(plainKey),
);

/** Values that say no more than a new tool has anyway. */
const NEUTRAL = new Map<string, JsonValue[]>([
	['language', ['typescript']],
	['enabled', [true, 'true']],
	['metadata', [{}]],
	// A column of checkboxes has this in its blank rows too.
	['delete', [false, 'false', 'no', 0, '0']],
	['auth', [{ type: 'none' }]],
	// OpenAI and Anthropic
	['type', ['function', 'custom']],
]);

function isNeutral(key: string, value: JsonValue): boolean {
	const isValue = (each: JsonValue): boolean =>
		sameJson(each, typeof value === 'string' ? value.trim().toLowerCase() : value);
	return NEUTRAL.get(key)?.some(isValue) ?? false;
}

/** Notion gives an empty list for a multi-select in which nothing is picked. */
export const isEmpty = (value: unknown): boolean => isBlank(value) || sameJson(value, []);

const isLeftOut = (plain: string, value: JsonValue, ignored: Set<string>): boolean =>
	ID_AND_DATES.has(plain) || ignored.has(plain) || isNeutral(plain, value);

/** Whether a table row holds nothing but its own ID, dates and ignored columns, or repeats the header. */
export function isBlankRow(row: JsonObject, ignored: Set<string>): boolean {
	const filled = recognise(row).entries.filter(
		([key, value]) => !isEmpty(value) && !isLeftOut(plainKey(key), value, ignored),
	);
	const isHeader = ([key, value]: Entry): boolean =>
		typeof value === 'string' && value.trim() === key.trim();
	return filled.length === 0 || (filled.length > 1 && filled.every(isHeader));
}

export interface Sorted {
	/** By the stored names of the form's fields. */
	cells: JsonObject;
	/** What belongs to no field, and would be lost. */
	unknown: Entry[];
}

export function sortIntoFields(
	entries: Entry[],
	ignored: Set<string>,
	version: ApiVersion,
): Sorted {
	const cells: JsonObject = {};
	const unknown: Entry[] = [];
	const secret = plainKey(secretKey(version));
	for (const [key, value] of entries) {
		const plain = plainKey(key);
		if (isLeftOut(plain, value, ignored)) continue;
		if (plain === 'timeout') assertNotSeconds(key, value);
		const field = plain === secret ? secretField : FIELDS_BY_KEY.get(plain);
		if (!field) {
			if (!isEmpty(value)) unknown.push([key, value]);
		} else if (isBlank(cells[field.name])) {
			cells[field.name] = value;
		} else if (!isBlank(value) && !sameJson(value, cells[field.name])) {
			throw new Problem(`gives ${quote(key)} twice, with different values`, 'Keep one of them');
		}
	}
	return { cells, unknown };
}

/** For values under the stored names of the form's fields. */
export function assertNoneDamaged(values: object): void {
	for (const [name, value] of Object.entries(values)) {
		labelled(LABELS.get(name) ?? name, () => assertUndamaged(value));
	}
}

function assertNotSeconds(key: string, value: JsonValue): void {
	const number = typeof value === 'object' ? 0 : Number(value);
	if (!(number > 0 && number < 1000)) return;
	throw new Problem(
		`has ${quote(value)} under ${quote(key)}, which may be seconds or milliseconds`,
		'Give milliseconds, such as 30000 for 30 seconds. For less than 1000, name the column "timeoutMs"',
	);
}
