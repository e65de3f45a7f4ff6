import type {
	IDataObject,
	ILoadOptionsFunctions,
	INodeProperties,
	JsonObject,
	ResourceMapperFields,
} from 'n8n-workflow';

import { mapperFields } from '../../form/mapperFields';
import { forEditor } from '../../form/picker';
import type { Values } from '../../form/values';
import { requireDated } from '../../http/versions';
import { asObject, exactJson } from '../../parse/jsonText';
import { identifier, oneOf } from '../../parse/scalars';
import { labelled } from '../../problem';
import { fitInput } from '../../schema/fit';
import { inputsOf, type Input } from '../../schema/shape';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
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

const mapper: INodeProperties = {
	displayName: 'Input',
	name: 'input',
	type: 'resourceMapper',
	noDataExpression: true,
	default: { mappingMode: 'defineBelow', value: null },
	displayOptions: { show: { inputMode: ['fields'] } },
	typeOptions: {
		loadOptionsDependsOn: ['tool.value'],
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

export const inputFields = [inputMode, mapper, inputJson];

const mappingMode = { name: 'mappingMode', displayName: 'Mapping Mode' };
const mappedValues = { name: 'value', displayName: 'Input' };

/** All items of a run share one object per tool, so its schema is read once. */
const inputsByTool = new WeakMap<Tool, Input[]>();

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
	const typed = isAutomatic ? item : (form.optional(mappedValues, asObject) ?? {});

	const tool = await getTool();
	const inputs = inputsByTool.get(tool) ?? inputsOf(tool.inputSchema);
	inputsByTool.set(tool, inputs);
	const named = inputs.filter(({ name }) => Object.hasOwn(typed, name));
	const given = isAutomatic
		? Object.fromEntries(named.map(({ name }) => [name, typed[name]]))
		: typed;
	return labelled(mapper.displayName, () => fitInput(given, inputs));
}

export async function getInputFields(this: ILoadOptionsFunctions): Promise<ResourceMapperFields> {
	return await forEditor(this, async (values, client) => {
		if (!values.optional(toolField, identifier)) {
			return { fields: [], emptyFieldsNotice: 'Choose a tool to see its input fields' };
		}
		requireDated(client.version, 'tool calls');
		const { inputSchema } = await toolReader(client).get(await readTool(values, client));
		return {
			fields: mapperFields(inputSchema),
			emptyFieldsNotice: "This tool names no input fields. To send any, set 'Input Mode' to JSON.",
		};
	});
}
