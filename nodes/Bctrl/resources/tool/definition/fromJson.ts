import type { JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import { Values } from '../../../form/values';
import type { ApiVersion } from '../../../http/connection';
import { parseOrUndefined } from '../../../json';
import { fromCell, KEPT_SCHEMA } from '../../../parse/cellText';
import { flag, isBlank, oneOf } from '../../../parse/scalars';
import { labelled, Problem } from '../../../problem';
import { secretField } from '../../secret/locator';
import { assertIsDefinition, unknownKeys } from './causes';
import { assertNoneDamaged, isEmpty, sortIntoFields } from './columns';
import * as fields from './fields';
import { recognise } from './formats';
import { typedName } from './names';
import { schemasOf } from './schemaCells';
import {
	assertSuitsKind,
	defaultsOf,
	KINDS,
	readImplementation,
	readSettings,
	type Definition,
	type Kind,
	type ToolSettings,
} from './settings';

export interface JsonOptions {
	version: ApiVersion;
	defaultUrl?: string;
	/** Keys to leave out, as `plainKey` gives them. */
	ignored: Set<string>;
}

type Refusals = NonNullable<Definition['refusedIfWritten']>;

/** The field that each kind of tool cannot do without. */
const NEEDED = { webhook: fields.url, code: fields.source, workflow: fields.sourceTurnId };

/** Reads a definition in any of the known formats. Whatever would be lost is refused. */
export function definitionFromJson(given: JsonObject, options: JsonOptions): Definition {
	const { version, defaultUrl, ignored } = options;
	const { entries, isRow, isBctrl, isFromGet } = recognise(given);
	assertIsDefinition(entries);
	const sorted = sortIntoFields(entries, ignored, version);
	const { cells } = sorted;
	if (new Values(cells).optional(fields.isDeleted, flag)) {
		const name = new Values(cells).read(fields.name, (cell) => fromCell(typedName(cell)));
		return { name, isDeleted: true };
	}
	if (sorted.unknown.length > 0) throw unknownKeys(sorted, version, defaultUrl !== undefined);

	// A copy is to be what its original is.
	if (!isFromGet) assertNoneDamaged(cells);
	for (const [key, cell] of isRow ? Object.entries(cells) : []) {
		if (typeof cell === 'string' && key !== fields.source.name) cells[key] = fromCell(cell);
	}

	const type = kindOf(cells, defaultUrl);
	if (type === 'webhook' && isBlank(cells.url) && !isBctrl) cells.url = defaultUrl ?? '';
	// A Data Table's number column makes 0 of a blank.
	const isZero = cells.timeoutMs === 0 || cells.timeoutMs === '0';
	if (isZero && type !== 'webhook' && type !== 'code') cells.timeoutMs = null;

	const values = new Values(cells);
	const name = values.read(fields.name, typedName);
	const { refusedIfWritten, ...settings } = isRow
		? settingsOfRow(cells, version)
		: { ...readSettings(values, version), refusedIfWritten: {} };
	const lacking = lackingImplementation(cells, type);
	const definition = {
		name,
		type,
		...settings,
		...(type && !lacking && readImplementation(values, type)),
		...schemasOf(cells),
		...(type && isBctrl && cleared(cells, type)),
		refusedIfWritten: { ...lacking, ...refusedIfWritten },
	};
	// Get shows the schemas that BCTRL derived from a workflow tool's turn.
	if (isFromGet && type === 'workflow') {
		definition.inputSchema = definition.outputSchema = undefined;
	}
	if (type) assertSuitsKind(definition, type);
	return definition;
}

function kindOf(cells: JsonObject, defaultUrl?: string): Kind | undefined {
	const stated = new Values(cells).optional(fields.implementationType, (value): Kind | 'builtin' =>
		value === 'builtin' ? value : oneOf(KINDS)(value),
	);
	if (stated === 'builtin') {
		throw new Problem(
			'is a built-in tool, which every Space has already',
			'Filter out built-in tools first',
		);
	}
	const kind = stated ?? KINDS.find((each) => !isBlank(cells[NEEDED[each].name]));
	return kind ?? (defaultUrl ? 'webhook' : undefined);
}

/** BCTRL never returns a source or a turn, so a tool that exists can do without. */
function lackingImplementation(cells: JsonObject, type?: Kind): Refusals | undefined {
	if (!type) {
		const nothingToRun = new Problem(
			`'Definition' has no "implementation", "url", "source" or "sourceTurnId", so BCTRL would have nothing to run`,
			"Add one, or set the option 'Default URL' to the webhook that answers such tools",
		);
		return { type: nothingToRun };
	}
	const { name } = NEEDED[type];
	if (type === 'webhook' || !isBlank(cells[name])) return undefined;
	const missing = new Problem(
		`'Definition' has no "${name}", which a new ${type} tool needs and BCTRL never returns`,
		"Add it from your own records. If the tool should exist already, check its name and 'Space'",
	);
	return { [name]: missing };
}

/** In these, BCTRL takes values that are refused here as likely mistakes. */
const MAY_BE_ODD = [fields.description, secretField, inputForm.jsonField, outputForm.jsonField];

/** An exported row must come back whatever its tool holds, so an odd value is refused only if it is new. */
function settingsOfRow(
	cells: JsonObject,
	version: ApiVersion,
): ToolSettings & { refusedIfWritten: Refusals } {
	const blanks = Object.fromEntries(MAY_BE_ODD.map(({ name }) => [name, null]));
	const settings = readSettings(new Values({ ...cells, ...blanks }), version);
	const odd: Record<string, JsonValue | undefined> = {};
	const refusedIfWritten: Record<string, Problem> = {};
	for (const { name, displayName, type } of MAY_BE_ODD) {
		const cell = cells[name];
		if (isBlank(cell)) continue;
		const isSchema = type === 'json';
		if (isSchema && cell === KEPT_SCHEMA) {
			refusedIfWritten[name] = new Problem(
				`'Definition' > '${displayName}' was too long for a cell, and a new tool needs it`,
				"Export again with the option 'Include Long Schemas', to a Data Table or a CSV file",
			);
			continue;
		}
		const read = (): ToolSettings => readSettings(new Values({ [name]: cell }), version);
		try {
			odd[name] = labelled('Definition', read)[name as keyof ToolSettings];
		} catch (error) {
			// What is not even of the right type stays as it is, and so differs from what any tool has.
			odd[name] = (isSchema && typeof cell === 'string' && parseOrUndefined(cell)) || cell;
			refusedIfWritten[name] = Problem.from(error);
		}
	}
	return { ...settings, ...odd, refusedIfWritten };
}

/** An explicit null, "" or [] clears a field. */
function cleared(cells: JsonObject, type: Kind): ToolSettings {
	const blanks = { ...defaultsOf(type), ...(type === 'webhook' && { authSecret: null }) };
	const isCleared = ([key]: [string, unknown]): boolean => key in cells && isEmpty(cells[key]);
	return Object.fromEntries(Object.entries(blanks).filter(isCleared));
}
