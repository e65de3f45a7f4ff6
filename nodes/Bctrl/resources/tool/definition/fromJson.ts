import type { INodePropertyOptions, JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import { Values } from '../../../form/values';
import type { ApiVersion } from '../../../http/connection';
import { isObject, parseOrUndefined } from '../../../json';
import { fromCell, KEPT_SCHEMA } from '../../../parse/cellText';
import { json, looksNested } from '../../../parse/jsonText';
import {
	entriesOf,
	flag,
	isBlank,
	oneOf,
	quote,
	trimmed,
	type Parser,
} from '../../../parse/scalars';
import { labelled, Problem } from '../../../problem';
import { secretField } from '../../secret/locator';
import { assertIsDefinition, unknownKeys } from './causes';
import { assertNoneDamaged, isEmpty, plainKey, recognise, sortIntoFields } from './columns';
import * as fields from './fields';
import {
	assertSuitsKind,
	defaultsOf,
	KINDS,
	readImplementation,
	readSettings,
	typedName,
	type Definition,
	type Kind,
	type ToolSettings,
} from './settings';

interface JsonOptions {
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

/** A row may describe each side in any of the form's ways. */
function schemasOf(cells: JsonObject): ToolSettings {
	const sides = Object.entries({ inputSchema: inputForm, outputSchema: outputForm });
	const described = sides.flatMap(([setting, form]) => {
		const [wayField, list, example, schema] = form.fields;
		const ways = Object.entries({ fields: list, example, jsonSchema: schema });
		const stated = new Values(cells).optional(
			wayField,
			wayAmong(wayField.options as INodePropertyOptions[]),
		);
		const isFilled = (name: string): boolean =>
			!(name === list.name ? isEmpty : isBlank)(cells[name]);
		const filled = ways.filter(([way, { name }]) => (stated ?? way) === way && isFilled(name));
		if (filled.length > 1) {
			const labels = filled.map(([, { displayName }]) => `'${displayName}'`).join(' and ');
			throw new Problem(`has both ${labels}`, 'Fill in only one of them');
		}
		// A JSON Schema is among the settings already.
		if (!stated && (filled.length === 0 || filled[0][1] === schema)) return [];
		const rows = labelled(list.displayName, () => fieldRows(cells[list.name]));
		const asForm = { ...cells, [wayField.name]: stated ?? filled[0][0], [list.name]: rows };
		return [[setting, form.read(new Values(asForm))]];
	});
	return Object.fromEntries(described) as ToolSettings;
}

/** By its label or its stored value. */
const wayAmong =
	(ways: INodePropertyOptions[]): Parser<string> =>
	(value) => {
		const isMeant = (way: INodePropertyOptions): boolean =>
			[way.name, way.value].some((each) => plainKey(String(each)) === plainKey(trimmed(value)));
		return String(ways.find(isMeant)?.value ?? oneOf(ways.map(({ name }) => name))(value));
	};

/** A cell lists the fields, or holds the form's rows as JSON. */
function fieldRows(cell: JsonValue | undefined): unknown {
	if (isBlank(cell)) return {};
	const list = typeof cell === 'string' && looksNested(cell) ? json(cell) : cell;
	if (!isObject(list)) {
		return { field: entriesOf(list).map((entry) => (isObject(entry) ? entry : fieldRow(entry))) };
	}
	if ('field' in list && Object.keys(list).length === 1) return list;
	throw new Problem(
		'holds an object, not a list of fields',
		'List their names, separated by commas',
	);
}

/** A name, then perhaps * or ?, then perhaps a type: `email*`, `amount?: number`, `tags: string[]`. */
const FIELD =
	/^([\p{L}\p{M}\p{N}_$@.-]+(?: [\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*)*) ?([*?]?)(?: ?: ?(string|text|number|integer|boolean|object|array)(\[\])? ?(\*?))?$/iu;

function fieldRow(entry: unknown): JsonObject {
	if (isBlank(entry)) return {};
	const written = trimmed(entry).replace(/\s+/g, ' ');
	const [, name, mark, named = 'string', isList, lateMark] = FIELD.exec(written) ?? [];
	// As a list's bullet, or the dash before a description.
	if (!name || /^-|^\d+\. /.test(name)) {
		throw new Problem(
			`has ${quote(written)}, which is not a field's name with a * or a type`,
			'Write them as in "email*, amount: number, tags: string[]", where * means required. For anything more, give a JSON Schema instead',
		);
	}
	const type = named.toLowerCase().replace('text', 'string');
	const required = mark === '*' || lateMark === '*';
	return { name, required, ...(isList ? { type: 'array', entryType: type } : { type }) };
}
