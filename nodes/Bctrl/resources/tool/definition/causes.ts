// Why an item is not a definition. Following a hint must be safe, and 'Ignore Fields' often is not.
import type { JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import type { ApiVersion } from '../../../http/connection';
import { isObject, listOf } from '../../../json';
import { isMisdecoded, wrongEncoding } from '../../../parse/cellText';
import { looksNested } from '../../../parse/jsonText';
import { nearlyNamed } from '../../../parse/nearest';
import { quote } from '../../../parse/scalars';
import { listed, Problem } from '../../../problem';
import { secretKey } from '../routes';
import {
	fieldFor,
	FORM_FIELDS,
	isEmpty,
	NOTION_PREFIX,
	plainKey,
	type Entry,
	type Sorted,
} from './columns';
import * as fields from './fields';

const USE_EXPORT = 'To put tools in a table, use the operation Export';
const SET_HEADER_ROW =
	"Remove any rows above the header, or skip them in the node that reads it. In Extract From File, set 'Starting Line' to the header's line for CSV, or 'Range' to the number of rows above it for XLSX. In Google Sheets and Excel, set 'Header Row' and 'First Data Row'";

/** Convert to File gives each nested part a column, and Google Sheets writes it as text. */
const isFlattened = ([key, value]: Entry): boolean =>
	/^(implementation|inputSchema|outputSchema|runtimeTypes)\.\S/.test(key) ||
	(key === 'implementation' && typeof value === 'string' && looksNested(value));

/** What Excel, Extract From File and Google Sheets call a column that has no header. */
const NO_HEADER = /^(\s*|__EMPTY(_\d+)?|col_\d+)$/;

/** Refuses what would pass for a definition, and do harm, if its odd keys were ignored. */
export function assertIsDefinition(entries: Entry[]): void {
	// UTF-16 that is read as UTF-8
	if (entries.some(([key]) => key.includes('\0'))) throw wrongEncoding();
	const [flattened] = entries.find(isFlattened) ?? [];
	if (flattened) {
		throw new Problem(
			`is a tool that a table has taken apart, as in ${quote(flattened)}`,
			USE_EXPORT,
		);
	}
	if (isSimplified(new Map(entries))) {
		throw new Problem(
			'is a simplified tool, which lacks its schemas and its signing secret',
			`${USE_EXPORT}. To copy them, turn off 'Simplify' in the node that reads them`,
		);
	}
}

/** Convert to File makes "inputs.0" of the list, and nothing at all of an empty one. */
function isSimplified(given: Map<string, JsonValue>): boolean {
	const keys = [...given.keys()];
	const hasItsKeys =
		keys.some((key) => /^(property_)?inputs(\.\d+)?$/.test(key)) ||
		(given.has('spaceId') && quote(given.get('id')).startsWith('"tool_'));
	return (
		hasItsKeys &&
		!keys.map(fieldFor).some((field) => inputForm.fields.some((each) => each === field))
	);
}

export function unknownKeys(sorted: Sorted, version: ApiVersion, hasDefaultUrl: boolean): Problem {
	const keys = sorted.unknown.map(([key]) => key);
	return (
		wronglyRead(sorted) ??
		new Problem(
			`has ${listed(keys.map(quote))}, which ${keys.length > 1 ? 'are no settings' : 'is no setting'} of a tool in the API version "${version.name}"`,
			nearestColumn(keys, version) ?? renameOrIgnore(sorted.cells, hasDefaultUrl),
		)
	);
}

/** Causes that lie in a setting of the node that reads the table. */
function wronglyRead({ cells, unknown }: Sorted): Problem | undefined {
	const given = new Map(unknown);
	const keyThat = (matches: (key: string, value: JsonValue) => boolean): string | undefined =>
		unknown.find(([key, value]) => matches(key, value))?.[0];

	if (keyThat(isMisdecoded)) return wrongEncoding();
	// Beside a name, a list of named things is more likely an Airtable column of people.
	const list = keyThat((key, value) => (key === 'tools' || !cells.name) && holdsTools(value));
	if (list) {
		return new Problem(
			`holds a list of tools under ${quote(list)}, and each needs an item of its own`,
			'Put a Split Out node for that list before this node',
		);
	}
	const unnamed = keyThat((key) => NO_HEADER.test(key));
	if ('name' in cells) {
		if (unnamed === undefined) return undefined;
		return new Problem(
			`has ${quote(given.get(unnamed))} in a column without a header`,
			'Give that column a header, or empty it',
		);
	}
	if (given.has('error')) {
		return new Problem(
			`is not a tool, but the error of an earlier node: ${quote(given.get('message') ?? given.get('error'))}`,
			"Mend that node, or set its 'On Error' to Stop Workflow to see why it fails",
		);
	}
	const joined = keyThat((key) => /[;\t,|]/.test(key) && key.split(/[;\t,|]/).some(isName));
	if (joined) {
		return new Problem(
			`has all its columns in one: ${quote(joined)}`,
			"Set 'Delimiter' in the options of the node that reads the file",
		);
	}
	if (given.get('object') === 'page' && isObject(given.get('properties'))) {
		return new Problem('is a Notion page in its raw form', "Turn on 'Simplify' in the Notion node");
	}
	if (typeof given.get('row') === 'object' || Array.isArray(given.get('values'))) {
		return new Problem(
			'has cells without the names of their columns',
			"In the node that reads the table, turn on 'Header Row' and turn off 'RAW Data'",
		);
	}
	const columns = Object.keys(cells).length;
	const [[first]] = unknown;
	if (columns <= 1 && (unnamed ?? keyThat((_, value) => isName(value))) !== undefined) {
		return new Problem(
			`is from a table whose header is not its first row: a column is called ${quote(first)}`,
			SET_HEADER_ROW,
		);
	}
	if (columns > 0) return undefined;
	return new Problem(
		`has ${quote(first)} and none of a tool's columns, as when a table's header is not its first row`,
		`${SET_HEADER_ROW}. Otherwise check that the right sheet is read, and that its columns are named like the fields of this form`,
	);
}

const isName = (text: unknown): boolean => typeof text === 'string' && plainKey(text) === 'name';

function holdsTools(value: JsonValue): boolean {
	const list = isObject(value) ? (value.tools ?? value.functionDeclarations) : value;
	return listOf(list).some(
		(each) => isObject(each) && (each.name ?? each.function ?? each.toolSpec),
	);
}

const COLUMN_NAMES = FORM_FIELDS.flatMap(({ displayName, name }) => [displayName, name]);

function nearestColumn(keys: string[], version: ApiVersion): string | undefined {
	if (keys.some((key) => /^auth(Secret\w*)?$/.test(key))) {
		return `Name the secret in "implementation.${secretKey(version)}" instead`;
	}
	for (const key of keys) {
		const nearest = nearlyNamed(key.replace(NOTION_PREFIX, ''), [...COLUMN_NAMES, 'Timeout']);
		if (nearest) return `Did you mean "${nearest}"? Then rename ${quote(key)} to that`;
	}
	return undefined;
}

/** Each setting that Sync resets when it is left out, with the fields that can give it. */
const RESET = [
	[fields.description],
	[inputForm.jsonField, ...inputForm.fields],
	[outputForm.jsonField, ...outputForm.fields],
	[fields.timeoutMs],
	[fields.runtimeTypes],
];

function renameOrIgnore(cells: JsonObject, hasDefaultUrl: boolean): string {
	const isFilled = ({ name }: { name: string }): boolean => !isEmpty(cells[name]);
	const saysWhatRuns =
		[fields.url, fields.source, fields.sourceTurnId].some(isFilled) ||
		/code|workflow/i.test(quote(cells.implementationType));
	if (!isFilled(fields.name) || !(saysWhatRuns || hasDefaultUrl)) {
		const needed = isFilled(fields.name) ? '"URL", "Source" or "Turn ID"' : '"Name"';
		return `It also has nothing under ${needed}. Name the columns like the fields of this form`;
	}
	const lacking = [...(saysWhatRuns ? [] : [[fields.url]]), ...RESET]
		.filter((ways) => !ways.some(isFilled))
		.map(([{ displayName }]) => `'${displayName}'`);
	const reset =
		lacking.length > 0 ? `. Sync then resets what is left out: ${lacking.join(', ')}` : '';
	return `If it holds a setting, name it like that field of this form, and give a Timeout in milliseconds. If not, list it in the option 'Ignore Fields'${reset}`;
}
