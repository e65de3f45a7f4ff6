import type { INodePropertyOptions, JsonObject, JsonValue } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import { Values } from '../../../form/values';
import { isObject } from '../../../json';
import { json, looksNested } from '../../../parse/jsonText';
import { entriesOf, isBlank, oneOf, quote, trimmed, type Parser } from '../../../parse/scalars';
import { labelled, Problem } from '../../../problem';
import { isEmpty, plainKey } from './columns';
import type { ToolSettings } from './settings';

/** A row may describe each side in any of the form's ways. */
export function schemasOf(cells: JsonObject): ToolSettings {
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
