import type { IDataObject, JsonObject, JsonValue } from 'n8n-workflow';

import { toggle } from '../../form/fields';
import type { Field } from '../../form/values';
import type { ApiVersion } from '../../http/connection';
import { listOf } from '../../json';
import { CELL_LIMIT, jsonCell, KEPT_SCHEMA, toCell } from '../../parse/cellText';
import { flag } from '../../parse/scalars';
import { unlessThrown } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { assertCanCreate, settingsOf } from './definition/compare';
import { definitionFromJson } from './definition/fromJson';
import { baseNamespaceField, isUnder, namespace } from './definition/settings';
import { readToolSpace } from './locator';
import { toolReader } from './reader';
import { byName, implementationOf, isSyncable, type Tool } from './routes';

const namespaceField: Field = {
	...baseNamespaceField,
	description: 'Export only the tools whose name starts with this and a dot',
};

const includeLongSchemas = toggle(
	'Include Long Schemas',
	'includeLongSchemas',
	'Whether to write out a schema that is too long for an Excel cell. If not, Sync keeps it as it is.',
);

export const exportTools: Operation = {
	resource: 'tool',
	entry: {
		name: 'Export',
		value: 'export',
		action: 'Export tools',
		description: 'Give a table row for each custom tool of a Space, to edit and then Sync',
	},
	fields: [namespaceField],
	options: [includeLongSchemas],
	mayFollowDryRun: true,
	plan: eachItem(async ({ values, client }) => {
		const prefix = values.optional(namespaceField, namespace);
		const longest = values.options.optional(includeLongSchemas, flag) ? Infinity : CELL_LIMIT;
		const space = await readToolSpace(values, client);
		return {
			async run() {
				return (await toolReader(client).all(space))
					.filter((tool) => isSyncable(tool) && isUnder(prefix, tool.name))
					.sort(byName)
					.map((tool) => ({ json: rowOf(tool, client.version, longest) }));
			},
		};
	}),
};

/** Whether Sync would create the tool from its row. */
export const canBeMadeAgain = (tool: Tool, version: ApiVersion): boolean =>
	unlessThrown(() => {
		const row = rowOf(tool, version) as JsonObject;
		assertCanCreate(definitionFromJson(row, { version, ignored: new Set() }));
		return tool.implementation !== undefined;
	}) ?? false;

export function rowOf(tool: Tool, version: ApiVersion, longestSchema = Infinity): IDataObject {
	const { type } = implementationOf(tool);
	const settings = settingsOf(tool, version);
	const textCell = (value?: JsonValue) => toCell(String(value ?? ''));
	const schemaCell = (schema?: JsonValue): string => {
		// BCTRL derives a workflow tool's schemas from its turn, and takes none.
		if (type === 'workflow' || !schema) return '';
		const cell = jsonCell(schema);
		return cell.length > longestSchema ? KEPT_SCHEMA : cell;
	};
	return {
		name: textCell(tool.name),
		type,
		description: textCell(settings.description),
		url: textCell(settings.url),
		// BCTRL returns neither. The columns are there for new tools and new code.
		source: '',
		sourceTurnId: '',
		timeoutMs: settings.timeoutMs ?? '',
		authSecret: textCell(settings.authSecret),
		runtimeTypes: listOf(settings.runtimeTypes).join(', '),
		inputSchema: schemaCell(settings.inputSchema),
		outputSchema: schemaCell(settings.outputSchema),
		// Sync would give both modes to a row that names none.
		...(!version.isDated && { modes: listOf(settings.modes).join(', ') }),
	};
}
