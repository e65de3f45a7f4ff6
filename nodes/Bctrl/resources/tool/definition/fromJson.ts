import type { JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import { Values, type Field } from '../../../form/values';
import type { ApiVersion } from '../../../http/connection';
import { parseOrUndefined } from '../../../json';
import { fromCell, KEPT_SCHEMA } from '../../../parse/cellText';
import { entriesOf, flag, isBlank, oneOf, trimmed } from '../../../parse/scalars';
import { labelled, Problem, quote } from '../../../problem';
import { secretField } from '../../secret/locator';
import { assertIsDefinition, unknownKeys } from './causes';
import { assertNoneDamaged, plainKey, readKeys, sortIntoFields, type Given } from './columns';
import * as fields from './fields';
import {
	assertSuitsKind,
	defaultsOf,
	KINDS,
	LONGEST_DESCRIPTION,
	readSettings,
	typedName,
	underBase,
	webhookUrl,
	type Definition,
	type Kind,
	type ToolSettings,
} from './settings';

interface JsonOptions {
	version: ApiVersion;
	defaultUrl?: string;
	baseUrl?: string;
	/** Keys to leave out, as `plainKey` gives them. */
	ignored: Set<string>;
	mayShorten?: boolean;
}

/** The field that each kind of tool cannot do without. */
const NEEDED = { webhook: fields.url, code: fields.source, workflow: fields.sourceTurnId };

/** Reads a table row or a definition in any of the known formats. Whatever would be lost is refused. */
export function definitionFromJson(json: JsonObject, options: JsonOptions): Definition {
	const given = readKeys(json, options.ignored);
	const [, name] = given.entries.find(([key]) => plainKey(key) === 'name') ?? [];
	const read = (): Definition => {
		assertIsDefinition(json);
		return definitionOf(given, options);
	};
	const label = typeof name === 'string' && name.trim().slice(0, 200);
	return label ? labelled(label, read) : read();
}

function definitionOf({ format, entries, isFromGet }: Given, options: JsonOptions): Definition {
	const given = format === 'provider' ? withPlainTypes(entries) : entries;
	const { cells, unknown } = sortIntoFields(given, options.version);
	const values = new Values(cells);
	if (values.optional(fields.isDeleted, flag)) {
		return { name: fromCell(values.read(fields.name, typedName)), isDeleted: true };
	}
	if (unknown.length > 0) throw unknownKeys(unknown, 'name' in cells);

	// A copy is to be what its original is.
	if (!isFromGet) assertNoneDamaged(cells);
	for (const [key, cell] of format === 'row' ? Object.entries(cells) : []) {
		if (typeof cell === 'string' && key !== fields.source.name) cells[key] = fromCell(cell);
	}
	if (cells.description) cells.description = withinLimit(cells.description, options.mayShorten);
	const type = kindOf(values) ?? (options.defaultUrl ? 'webhook' : undefined);
	if (type === 'webhook' && format !== 'bctrl') cells.url ??= options.defaultUrl ?? null;
	cells.url &&= underBase(options.baseUrl, cells.url);
	// Get shows the schemas that BCTRL derived from a workflow tool's turn.
	if (isFromGet && type === 'workflow') cells.inputSchema = cells.outputSchema = null;

	const refusedIfWritten = lacking(cells, type);
	const reader = format === 'row' ? keepingOddCells(values, refusedIfWritten) : values;
	const name = values.read(fields.name, typedName);
	// A webhook's URL is returned, so a definition has no reason to lack it.
	if (type === 'webhook') values.read(fields.url, webhookUrl);
	const settings = readSettings(reader, options.version);
	const definition = {
		name,
		type,
		renamedFrom: values.optional(fields.renamedFrom, oneName),
		...settings,
		inputSchema: schemaFromOtherColumn(values, inputForm) ?? settings.inputSchema,
		outputSchema: schemaFromOtherColumn(values, outputForm) ?? settings.outputSchema,
		...(type && format === 'bctrl' && cleared(cells, type)),
		refusedIfWritten,
	};
	if (type) assertSuitsKind(definition, type);
	return definition;
}

/** Gemini writes a type in capitals, which JSON Schema does not allow. */
const withPlainTypes = (entries: Given['entries']): Given['entries'] =>
	JSON.parse(JSON.stringify(entries).replace(CAPITAL_TYPE, (type) => type.toLowerCase()));

const CAPITAL_TYPE = /"type":"(STRING|NUMBER|INTEGER|BOOLEAN|OBJECT|ARRAY|NULL)"/g;

function oneName(cell: unknown): string {
	const [name, other] = entriesOf(cell).map(typedName);
	if (!other) return name;
	throw new Problem('has several names', 'Make one rename in each run');
}

function withinLimit(description: JsonValue, mayShorten?: boolean): JsonValue {
	const characters = typeof description === 'string' ? [...description] : [];
	if (characters.length <= LONGEST_DESCRIPTION) return description;
	if (mayShorten) return `${characters.slice(0, LONGEST_DESCRIPTION - 1).join('')}…`;
	throw new Problem(
		`has a description that is longer than ${LONGEST_DESCRIPTION} characters`,
		"Shorten it, or turn on the option 'Shorten Descriptions'",
	);
}

function kindOf(values: Values): Kind | undefined {
	if (values.written(fields.implementationType) === 'builtin') {
		throw new Problem(
			'is a built-in tool, which every Space has already',
			'Filter out built-in tools first',
		);
	}
	const stated = values.optional(fields.implementationType, oneOf(KINDS));
	return stated ?? KINDS.find((kind) => !isBlank(values.written(NEEDED[kind])));
}

/** BCTRL never returns a source or a turn, so a tool that exists can do without. */
function lacking(cells: JsonObject, type?: Kind): Record<string, Problem> {
	if (type && !isBlank(cells[NEEDED[type].name])) return {};
	if (type) {
		const { name } = NEEDED[type];
		const missing = new Problem(
			`has no "${name}", which a new ${type} tool needs and BCTRL never returns`,
			"Add it from your own records. If the tool should exist already, check its name and 'Space'",
		);
		return { [name]: missing };
	}
	const nothingToRun = new Problem(
		'has no "url", "source" or "sourceTurnId", so BCTRL would have nothing to run',
		"Add one, or set the option 'Default URL' to the webhook that answers such tools",
	);
	return { type: nothingToRun };
}

/** In these, BCTRL takes values that are refused here as likely mistakes. */
const MAY_BE_ODD = [fields.description, secretField, inputForm.jsonField, outputForm.jsonField];

/** An exported row must come back whatever its tool holds, so an odd cell is refused only if it is new. */
const keepingOddCells = (
	values: Values,
	refusals: Record<string, Problem>,
): Pick<Values, 'optional'> => ({
	optional<T>(field: Field, parse: (value: unknown) => T) {
		const cell = values.written(field);
		const isSchema = field.type === 'json';
		try {
			return values.optional(field, parse);
		} catch (error) {
			if (!MAY_BE_ODD.includes(field) || typeof cell !== 'string') throw Problem.from(error);
			if (isSchema && cell === KEPT_SCHEMA) {
				refusals[field.name] = new Problem(
					`'${field.displayName}' was too long for a cell, and a new tool needs it`,
					"Export again with the option 'Include Long Schemas', to a Data Table or a CSV file",
				);
				return undefined;
			}
			refusals[field.name] = Problem.from(error);
			return ((isSchema && parseOrUndefined(cell)) || cell) as T;
		}
	},
});

/** In BCTRL's own format, an explicit null, "" or [] clears a setting. */
function cleared(cells: JsonObject, type: Kind): ToolSettings {
	const blanks = { ...defaultsOf(type), ...(type === 'webhook' && { authSecret: null }) };
	return Object.fromEntries(Object.entries(blanks).filter(([key]) => cells[key] === null));
}

/** In place of a schema, a row may give a list of fields or an example. */
function schemaFromOtherColumn(values: Values, form: typeof inputForm): JsonObject | undefined {
	const [way, list, example, schema] = form.fields;
	const [filled, second] = [list, example, schema].filter((each) => !isBlank(values.written(each)));
	if (second) {
		const labels = `'${filled.displayName}' and '${second.displayName}'`;
		throw new Problem(`has both ${labels}`, 'Fill in only one of them');
	}
	const read = (chosen: string, cell: unknown): JsonObject | undefined =>
		form.read(new Values({ [way.name]: chosen, [filled.name]: cell }));
	if (filled === example) return read('example', values.written(example));
	const field = values.optional(list, (cell) => entriesOf(cell).map(fieldRow));
	return field && read('fields', { field });
}

/** A name, then perhaps * or ?, then perhaps a type: `email*`, `amount?: number`, `tags: string[]`. */
const FIELD =
	/^([\p{L}\p{M}\p{N}_$@.-]+(?: [\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*)*) ?([*?]?)(?: ?: ?(string|text|number|integer|boolean|object|array)(\[\])? ?(\*?))?$/iu;

function fieldRow(entry: unknown): JsonObject {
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
