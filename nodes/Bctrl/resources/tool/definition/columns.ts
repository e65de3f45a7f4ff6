// Sorts the keys of a table row, or of a provider's definition, into the fields of the form.
import type { JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import type { Field } from '../../../form/values';
import type { ApiVersion } from '../../../http/connection';
import { isObject, sameJson } from '../../../json';
import { assertUndamaged } from '../../../parse/cellText';
import { isBlank } from '../../../parse/scalars';
import { labelled, Problem, quote } from '../../../problem';
import { secretField } from '../../secret/locator';
import { secretKey } from '../routes';
import * as fields from './fields';

export type Entry = [key: string, value: JsonValue];

/** How keys are matched: "Turn ID", "turn_id" and "TURNID" are one, and so is Notion's "property_turn_id". */
export const plainKey = (key: string): string =>
	key
		.replace(/^property_/, '')
		.normalize('NFKC')
		.toLowerCase()
		.replace(/[^\p{L}\p{N}]/gu, '');

/** A row needs no "Describe Input As": the column that it fills in tells that. */
const schemaFields = [inputForm, outputForm].flatMap((form) => form.fields.slice(1));

export const FIELDS_BY_KEY = new Map<string, Field>([
	...[...Object.values(fields), secretField, ...schemaFields].flatMap((field) =>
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

/** Where Extract From File, Airtable, the providers and BCTRL nest a definition or a part of it. */
const WRAPPER = /^(data|fields|function|toolSpec|implementation|execution)$/;

export function unnested(given: JsonObject): Entry[] {
	return Object.entries(given).flatMap(([key, value]): Entry[] => {
		if (!isObject(value)) return [[key, value]];
		if (WRAPPER.test(key)) return unnested(value);
		// Bedrock
		return [[key, isObject(value.json) && Object.keys(value).length === 1 ? value.json : value]];
	});
}

/** What a table, a database or an editor adds to whatever it holds. */
const ADDED_KEY = /^(id|rownumber|createdat|updatedat|createdtime|lasteditedtime)$/;

/** Keys that say nothing about a tool in these formats. In a table row they may, and are refused. */
const BCTRL_KEY =
	/^(object|spaceId|currentRevisionId|workflowId|versionId|action|changes|warning)$/;
const PROVIDER_KEY =
	/^(strict|defer_loading|allowed_callers|cache_control|input_examples|eager_input_streaming|behavior|title|annotations|icons|_meta|taskSupport)$/;

const NOTION_PAGE = /^"https:\/\/([\w-]+\.)?notion\.(so|com)\//;

/** Values that say no more than a blank. A checkbox gives "no" for one, and a Data Table's number 0. */
const NEUTRAL = new Map<string, JsonValue[]>([
	['delete', [false, 'false', 'no', 0, '0']],
	['timeoutMs', [0, '0']],
	['implementationType', ['function', 'custom']],
	['language', ['typescript']],
	['enabled', [true, 'true']],
	['metadata', [{}]],
	['auth', [{ type: 'none' }]],
]);

function isNeutral(key: string, value: JsonValue): boolean {
	const word = typeof value === 'string' ? value.trim().toLowerCase() : value;
	const neutral = NEUTRAL.get(FIELDS_BY_KEY.get(key)?.name ?? key) ?? [];
	return neutral.some((each) => sameJson(each, word));
}

export interface Given {
	format: 'bctrl' | 'provider' | 'row';
	/** The keys that matter, on one level. */
	entries: Entry[];
	/** BCTRL itself gave it out. */
	isFromGet: boolean;
}

/** A table's cell holds a schema as text, and never as an object. */
function formatOf(given: JsonObject, entries: Entry[]): Given['format'] {
	const { implementation, execution, toolSpec } = isObject(given.data) ? given.data : given;
	// The oldest servers say "execution". An MCP tool has one too, which names no type.
	if (isObject(implementation) || (isObject(execution) && 'type' in execution)) return 'bctrl';
	const isProviders = ([key, value]: Entry) =>
		key === 'type' ? value === 'function' : /^(input_?s|parameters)/i.test(key) && isObject(value);
	return toolSpec || entries.some(isProviders) ? 'provider' : 'row';
}

/** @param ignored Keys to leave out, as `plainKey` gives them. */
export function readKeys(given: JsonObject, ignored: Set<string>): Given {
	const all = unnested(given);
	const format = formatOf(given, all);
	// Beside the columns, n8n gives a Notion page's own address, and its title up to any change of style.
	const notionKey =
		'id' in given && NOTION_PAGE.test(quote(given.url)) ? /^(name|url)$/ : undefined;
	const ownKey = { bctrl: BCTRL_KEY, provider: PROVIDER_KEY, row: notionKey }[format];
	const entries = all.filter(([key, value]) => {
		const plain = plainKey(key);
		const isAdded = key === '$schema' || ADDED_KEY.test(plain) || ownKey?.test(key);
		return !isAdded && !ignored.has(plain) && !isNeutral(plain, value);
	});
	const hasRevision = all.some(([key]) => key === 'currentRevisionId' || key === 'workflowId');
	return { format, entries, isFromGet: format === 'bctrl' && hasRevision };
}

/** Notion gives an empty list for a multi-select in which nothing is picked. */
const isEmpty = (value: unknown) => isBlank(value) || sameJson(value, []);

/** Whether a table row holds nothing but its own ID, dates and ignored columns, or repeats the header. */
export function isBlankRow(row: JsonObject, ignored: Set<string>): boolean {
	const filled = readKeys(row, ignored).entries.filter(([, value]) => !isEmpty(value));
	const isHeader = ([key, value]: Entry) =>
		typeof value === 'string' && value.trim() === key.trim();
	return filled.length === 0 || (filled.length > 1 && filled.every(isHeader));
}

/** Gives the cells by the stored names of the fields, and what belongs to no field. */
export function sortIntoFields(
	entries: Entry[],
	version: ApiVersion,
): { cells: JsonObject; unknown: Entry[] } {
	const cells: JsonObject = {};
	const unknown: Entry[] = [];
	for (const [key, value] of entries) {
		const plain = plainKey(key);
		const isSecret = plain === secretKey(version).toLowerCase();
		const name = (isSecret ? secretField : FIELDS_BY_KEY.get(plain))?.name;
		if (plain === 'timeout' && /^"?\s*\d{1,3}\b(?![.,]\d{3})/.test(quote(value))) {
			throw new Problem(
				`has ${quote(value)} under ${quote(key)}, which may be seconds or milliseconds`,
				'Give milliseconds, such as 30000 for 30 seconds. For less than 1000, name the column "timeoutMs"',
			);
		}
		if (isEmpty(value)) {
			if (name) cells[name] ??= null;
		} else if (!name) {
			unknown.push([key, value]);
		} else if (!sameJson((cells[name] ??= value), value)) {
			throw new Problem(`gives ${quote(key)} twice, with different values`, 'Keep one of them');
		}
	}
	return { cells, unknown };
}

/** For values under the stored names of the form's fields. */
export function assertNoneDamaged(values: object): void {
	for (const [name, value] of Object.entries(values)) {
		const label = FIELDS_BY_KEY.get(name.toLowerCase())?.displayName ?? name;
		labelled(label, () => assertUndamaged(value));
	}
}
