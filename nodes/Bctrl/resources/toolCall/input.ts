import type { IDataObject, INodeProperties, JsonObject } from 'n8n-workflow';

import type { Values } from '../../form/values';
import { asObject, exactJson } from '../../parse/jsonText';
import { isBlank, oneOf, quote } from '../../parse/scalars';
import { labelled, Problem } from '../../problem';
import { fitInput } from '../../schema/fit';
import { takesField } from '../../schema/inputs';
import type { Tool } from '../tool/types';

const inputMode: INodeProperties = {
	displayName: 'Input Mode',
	name: 'inputMode',
	type: 'options',
	noDataExpression: true,
	default: 'fields',
	options: [
		{ name: 'Fields Below', value: 'fields', description: "A form made from the tool's schema" },
		{ name: 'JSON', value: 'json', description: 'One JSON object, sent as it is' },
	],
};

/**
 * The editor empties the form when what it depends on changes. Tool itself would change
 * whenever an expression in it gets another result, and this does only when the user edits it.
 */
const toolAsWritten: INodeProperties = {
	displayName: 'Tool as Written',
	name: 'toolAsWritten',
	type: 'hidden',
	default: '={{ "tool: " + $rawParameter.tool }}',
};

export const mapper: INodeProperties = {
	displayName: 'Input',
	name: 'input',
	type: 'resourceMapper',
	noDataExpression: true,
	default: { mappingMode: 'defineBelow', value: null },
	displayOptions: { show: { inputMode: ['fields'] } },
	typeOptions: {
		loadOptionsDependsOn: [toolAsWritten.name],
		resourceMapper: {
			resourceMapperMethod: 'getInputFields',
			mode: 'add',
			valuesLabel: 'Input',
			fieldWords: { singular: 'field', plural: 'fields' },
			addAllFields: false,
			supportAutoMap: true,
			hideNoDataError: true,
			refreshStaleSchemaOnOpen: true,
		},
	},
};

const inputJson: INodeProperties = {
	displayName: 'Input',
	name: 'inputJson',
	type: 'json',
	default: '{}',
	displayOptions: { show: { inputMode: ['json'] } },
};

export const inputFields = [inputMode, toolAsWritten, mapper, inputJson];

const mappingMode = { name: 'mappingMode', displayName: 'Mapping Mode' };
const mappedValues = { name: 'value', displayName: 'Input' };

/** The tool's live schema decides the types, not the copy that was saved with the form. */
export async function readInput(
	values: Values,
	item: IDataObject,
	getTool: () => Promise<Tool>,
): Promise<JsonObject> {
	if (values.read(inputMode, oneOf(['fields', 'json'])) === 'json') {
		return values.read(inputJson, (value) => asObject(exactJson(value)));
	}
	const form = values.group(mapper);
	const isAutomatic = form.read(mappingMode, String) === 'autoMapInputData';
	const given = isAutomatic ? item : (form.optional(mappedValues, asObject, 'input') ?? {});

	const { name: toolName, inputSchema } = await getTool();
	const { taken, stray } = sortFields(given, inputSchema);
	if (stray !== undefined && !isAutomatic) {
		throw new Problem(
			`'Input' has a value for ${quote(stray)}, which is not a field of "${toolName}"`,
			'It may be left from another tool. Open the node again, and remove that field',
		);
	}
	return labelled(mapper.displayName, () => fitInput(taken, inputSchema));
}

/** The fields that a schema asks for, and the name of the first other one that has a value. */
export function sortFields(
	given: Record<string, unknown>,
	schema: JsonObject,
): { taken: Record<string, unknown>; stray?: string } {
	const fields = Object.entries(given);
	const taken = Object.fromEntries(fields.filter(([name]) => takesField(schema, name)));
	const stray = fields.find(([name, value]) => !Object.hasOwn(taken, name) && !isBlank(value));
	return { taken, stray: stray?.[0] };
}
