import type { INodeProperties, JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import type { ApiVersion } from '../../../http/connection';
import { isObject, sameJson } from '../../../json';
import { assertUndamaged } from '../../../parse/cellText';
import { isBlank, quote } from '../../../parse/scalars';
import { labelled, Problem } from '../../../problem';
import { secretField } from '../../secret/locator';
import { secretKey } from '../routes';
import * as fields from './fields';

export type Entry = [key: string, value: JsonValue];

interface Format {
	matches(given: JsonObject): boolean;
	/** Its keys and values on one level, if it nests or renames them. */
	entries?(given: JsonObject): Entry[];
	/** Its keys that say nothing about the tool. In any other format they are refused. */
	bookkeeping?: string[];
	/** Its values are the cells of a table. */
	isRow?: boolean;
	/** It is BCTRL's own, in which an explicit blank clears a setting. */
	isBctrl?: boolean;
}

/** Puts what is inside these keys in their place. */
const unnested =
	(...keys: string[]) =>
	(given: JsonObject): Entry[] =>
		Object.entries(given).flatMap(([key, value]) =>
			keys.includes(key) && isObject(value) ? Object.entries(value) : [[key, value]],
		);

const hasOnly = (value: unknown, key: string): value is Record<string, JsonObject> =>
	isObject(value) && isObject(value[key]) && Object.keys(value).length === 1;

const bctrl: Format = {
	// The oldest servers say "execution". An MCP tool has one too, which names no type.
	matches: ({ implementation, execution }) =>
		isObject(implementation) || (isObject(execution) && 'type' in execution),
	entries: unnested('implementation', 'execution'),
	bookkeeping: [
		...['object', 'spaceId', 'currentRevisionId', 'workflowId', 'versionId'],
		...['action', 'changes', 'warning'],
	],
	isBctrl: true,
};

const airtable: Format = {
	matches: (given) => isObject(given.fields) && 'id' in given,
	entries: unnested('fields'),
	isRow: true,
};

export const NOTION_PREFIX = /^property_/;

const isNotionPage = (url: unknown): boolean =>
	typeof url === 'string' && /^https:\/\/([\w-]+\.)?notion\.(so|com)\//.test(url);

/** Beside the columns, n8n gives the page's own address, and the start of its title as "name". */
const notion: Format = {
	matches: (given) =>
		Object.keys(given).some((key) => NOTION_PREFIX.test(key)) ||
		('id' in given && isNotionPage(given.url)),
	entries({ name, ...page }) {
		const entries = Object.entries(page).filter(
			([key, value]) => key !== 'url' || !isNotionPage(value),
		);
		if ('property_name' in page || name === undefined) return entries;
		const title = entries.find(([key, value]) => NOTION_PREFIX.test(key) && value === name);
		return [...entries.filter((entry) => entry !== title), ['name', name]];
	},
	isRow: true,
};

const bedrock: Format = {
	matches: ({ toolSpec, inputSchema }) => isObject(toolSpec) || hasOnly(inputSchema, 'json'),
	entries: (given) =>
		unnested('toolSpec')(given).map(([key, value]) => [
			key,
			hasOnly(value, 'json') ? value.json : value,
		]),
	bookkeeping: ['strict'],
};

const openAi: Format = {
	matches: (given) =>
		given.type === 'function' ||
		isObject(given.function) ||
		(isObject(given.parameters) && 'strict' in given),
	entries: unnested('function'),
	bookkeeping: ['strict', 'defer_loading', 'allowed_callers'],
};

const anthropic: Format = {
	matches: (given) => isObject(given.input_schema),
	bookkeeping: [
		...['strict', 'cache_control', 'defer_loading', 'input_examples'],
		...['allowed_callers', 'eager_input_streaming'],
	],
};

const gemini: Format = {
	matches: ({ parameters, parametersJsonSchema, parameters_json_schema, behavior }) =>
		[parameters, parametersJsonSchema, parameters_json_schema].some(isObject) ||
		['BLOCKING', 'NON_BLOCKING', 'UNSPECIFIED'].some((each) => each === behavior),
	bookkeeping: ['behavior'],
};

const mcp: Format = {
	matches: (given) => isObject(given.inputSchema),
	bookkeeping: ['title', 'annotations', 'icons', '_meta', 'execution'],
};

/** Anything else: from a file, Google Sheets, Excel, a Data Table or a database. */
const row: Omit<Format, 'matches'> = { isRow: true };

/** The first that matches is the one. */
const FORMATS = [bctrl, airtable, notion, bedrock, openAi, anthropic, gemini, mcp];

interface Recognised extends Pick<Format, 'isRow' | 'isBctrl'> {
	entries: Entry[];
	/** BCTRL itself gave it out. */
	isFromGet: boolean;
}

/** Tells the format, and gives the keys and values that are not that format's bookkeeping. */
export function recognise(given: JsonObject): Recognised {
	// Extract From File puts what a JSON file holds under "data".
	const definition = hasOnly(given, 'data') ? given.data : given;
	const format = FORMATS.find((each) => each.matches(definition)) ?? row;
	const { entries = Object.entries<JsonValue>, bookkeeping = [], isRow, isBctrl } = format;
	// A JSON file of any format may name its own schema, for an editor.
	const isKept = ([key]: Entry): boolean => key !== '$schema' && !bookkeeping.includes(key);
	const all = entries(definition);
	const isFromGet =
		format === bctrl && all.some(([key]) => ['currentRevisionId', 'workflowId'].includes(key));
	return { entries: all.filter(isKept), isRow, isBctrl, isFromGet };
}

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
