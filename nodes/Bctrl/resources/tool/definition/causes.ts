// Why an item is not a definition. Following a hint must be safe, and 'Ignore Fields' often is not.
import type { JsonObject } from 'n8n-workflow';

import { isObject, listOf } from '../../../json';
import { isMisdecoded, wrongEncoding } from '../../../parse/cellText';
import { nearlyNamed } from '../../../parse/nearest';
import { listed, Problem, quote } from '../../../problem';
import { FIELDS_BY_KEY, plainKey, unnested, type Entry } from './columns';

/** What Simplify, Convert to File and Google Sheets make of the nested parts of a tool from Get. */
const TAKEN_APART =
	/^(property_)?inputs(\.\d+)?$|^implementation$|^(implementation|(in|out)putSchema|runtimeTypes)\.\S/;

/** Refuses what would pass for a definition, and do harm, if its odd keys were ignored. */
export function assertIsDefinition(given: JsonObject): void {
	const keys = unnested(given).map(([key]) => key);
	// UTF-16 that is read as UTF-8
	if (keys.some((key) => key.includes('\0'))) throw wrongEncoding();
	const isSimplified =
		'spaceId' in given && quote(given.id).startsWith('"tool_') && !('inputSchema' in given);
	const sign = keys.find((key) => TAKEN_APART.test(key)) ?? (isSimplified && 'spaceId');
	if (!sign) return;
	throw new Problem(
		`has ${quote(sign)}, like a tool from Get that 'Simplify' or a table has taken apart`,
		"To put tools in a table, use the operation Export. To copy them, turn off 'Simplify'. If the column is your own, rename it",
	);
}

/** The commonest reasons for an item without a name, each known by one of its keys. */
const CAUSES: Array<[shows: (entry: Entry) => boolean, cause: string, hint: string]> = [
	[
		([key]) => key === 'openapi' || key === 'swagger',
		'is an OpenAPI document, which describes a whole API and not a tool',
		'Give a row for each operation, with a name and the URL of a webhook that does the work',
	],
	[
		([key]) => key === 'error',
		'is not a tool, but the error of an earlier node',
		"Set that node's 'On Error' to Stop Workflow to see why it fails",
	],
	[
		([key]) =>
			/[;\t,|]/.test(key) &&
			key
				.split(/[;\t,|]/)
				.map(plainKey)
				.includes('name'),
		'has all its columns in one',
		"Set 'Delimiter' in the options of the node that reads the file",
	],
	[
		([, value]) => listOf(isObject(value) ? value.tools : value).some(isObject),
		'holds a list, and each tool needs an item of its own',
		'Put a Split Out node for that list before this node',
	],
];

export function unknownKeys(unknown: Entry[], hasName: boolean): Problem {
	const keys = unknown.map(([key]) => key);
	if (keys.some(isMisdecoded)) return wrongEncoding();
	const shown = listed(keys.map(quote));
	if (hasName) return new Problem(`has ${shown}, which a tool has no setting for`, fixFor(keys));
	const [, cause, hint] = CAUSES.find(([shows]) => unknown.some(shows)) ?? [];
	return new Problem(
		`${cause ?? 'has nothing under "Name"'}. Its keys are ${shown}`,
		hint ??
			"Call the column of the tools' names Name. If the header is not its first row, set 'Starting Line' (CSV), 'Range' (XLSX) or 'Header Row' in the node that reads the table. Turn off 'RAW Data' there, and in Notion turn on 'Simplify'",
	);
}

function fixFor(keys: string[]): string {
	if (keys.some((key) => /^auth(SecretName)?$/.test(key))) {
		return 'Name the secret in "authSecret" instead';
	}
	for (const key of keys) {
		const nearest = FIELDS_BY_KEY.get(nearlyNamed(plainKey(key), [...FIELDS_BY_KEY.keys()]) ?? '');
		if (nearest) return `Did you mean "${nearest.displayName}"? Then rename ${quote(key)} to that`;
	}
	return "If it holds a setting, name it like that field of this form, as Sync resets a setting that has no column. If not, list it in the option 'Ignore Fields'";
}
