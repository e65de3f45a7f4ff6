import type { JsonObject, JsonValue } from 'n8n-workflow';

import { isObject } from '../../../json';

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

export interface Recognised extends Pick<Format, 'isRow' | 'isBctrl'> {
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
