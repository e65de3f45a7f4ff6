import type { INodePropertyOptions, JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import { Values } from '../../../form/values';
import type { ApiVersion } from '../../../http/versions';
import { isObject, sameJson } from '../../../json';
import { json, looksNested } from '../../../parse/jsonText';
import { entriesOf, isBlank, oneOf, type Parser } from '../../../parse/scalars';
import { labelled, Problem } from '../../../problem';
import * as fields from './fields';
import { flatten, plainKey } from './formats';
import { typedName } from './names';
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

/** The field that each kind of tool cannot do without. */
const NEEDED = { webhook: fields.url, code: fields.source, workflow: fields.sourceTurnId };

/** Reads a definition in any of the known formats. Whatever would be lost is refused. */
export function definitionFromJson(given: JsonObject, options: JsonOptions): Definition {
	const { cells, isBctrlFormat } = flatten(given, options.ignored, options.version);
	const type = kindOf(cells, options.defaultUrl);
	if (type === 'webhook' && isBlank(cells.url) && !isBctrlFormat)
		cells.url = options.defaultUrl ?? '';

	// In a table, space around a cell is no part of its text.
	const isRow = !Object.values(given).some(isObject);
	if (isRow && typeof cells.description === 'string') cells.description = cells.description.trim();

	const values = new Values(cells);
	const definition = {
		name: values.read(fields.name, typedName),
		type,
		...readSettings(values, options.version),
		...readImplementation(values, type),
		...schemasOf(cells),
		...(isBctrlFormat && cleared(cells, type)),
	};
	// Get shows the schemas that BCTRL derived from a workflow tool's turn.
	if (type === 'workflow' && isBctrlFormat && isFromGet(given)) {
		definition.inputSchema = definition.outputSchema = undefined;
	}
	assertSuitsKind(definition, type);
	return definition;
}

const isFromGet = ({ implementation }: JsonObject): boolean =>
	isObject(implementation) && 'workflowId' in implementation;

function kindOf(cells: JsonObject, defaultUrl?: string): Kind {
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
	if (!kind && !defaultUrl) {
		throw new Problem(
			'has no "implementation", "url", "source" or "sourceTurnId", so BCTRL would have nothing to run',
			"Add one, or set the option 'Default URL' to the webhook that answers such tools",
		);
	}
	if (kind && kind !== 'webhook' && isBlank(cells[NEEDED[kind].name])) {
		throw new Problem(
			`has no "${NEEDED[kind].name}", which a ${kind} tool needs and BCTRL never returns`,
			'Add it from your own records',
		);
	}
	return kind ?? 'webhook';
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
		const filled = ways.filter(
			([way, { name }]) => (stated ?? way) === way && !isBlank(cells[name]),
		);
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
			[way.name, way.value].some((each) => plainKey(String(each)) === plainKey(String(value)));
		return String(ways.find(isMeant)?.value ?? oneOf(ways.map(({ name }) => name))(value));
	};

/** A cell lists the fields by name, or holds the form's rows as JSON. */
function fieldRows(cell: JsonValue | undefined): unknown {
	if (isBlank(cell)) return {};
	const list = typeof cell === 'string' && looksNested(cell) ? json(cell) : cell;
	if (!isObject(list)) {
		return { field: entriesOf(list).map((entry) => (isObject(entry) ? entry : { name: entry })) };
	}
	if ('field' in list) return list;
	throw new Problem(
		'holds an object, not a list of fields',
		'List their names, separated by commas',
	);
}

/** An explicit null, "" or [] clears a field. */
function cleared(cells: JsonObject, type: Kind): ToolSettings {
	const isCleared = ([key]: [string, unknown]): boolean =>
		key in cells && (isBlank(cells[key]) || sameJson(cells[key], []));
	return Object.fromEntries(Object.entries(defaultsOf(type)).filter(isCleared));
}
