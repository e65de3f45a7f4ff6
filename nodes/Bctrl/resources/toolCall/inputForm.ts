import type {
	ILoadOptionsFunctions,
	ResourceMapperField,
	ResourceMapperFields,
} from 'n8n-workflow';

import { mapperFields } from '../../form/mapperFields';
import { editorValues, isAgentVariant } from '../../form/nodeValues';
import { forEditor } from '../../form/picker';
import { isNoValue, type Values } from '../../form/values';
import { listOf } from '../../json';
import { isBlank } from '../../parse/scalars';
import { inputsOf, takesAnyField } from '../../schema/inputs';
import { spaceField } from '../space/locator';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import type { Tool } from '../tool/types';
import { mapper } from './input';

const savedSchema = { name: 'schema', displayName: 'Input' };

const asHtml = (text: string): string => text.replaceAll('<', '&lt;');

/**
 * The fields of Call's form. The editor erases the value of any field that is not in the answer,
 * so those that it shows are always in it. It shows no error either, so a failure is a notice.
 */
export async function getInputFields(this: ILoadOptionsFunctions): Promise<ResourceMapperFields> {
	const values = editorValues(this);
	const saved = listOf(
		values.group(mapper).written(savedSchema),
	) as unknown as ResourceMapperField[];
	const asSaved = (notice: string): ResourceMapperFields => ({
		fields: saved,
		emptyFieldsNotice: asHtml(notice),
	});
	if (values.written(toolField) === '') return asSaved('Choose a tool to see its input fields');
	if (hasNoResultYet(values)) {
		return asSaved('Run the earlier nodes and open this one again to see the input fields');
	}
	return await forEditor(this, async (_, client) => {
		const tool = await toolReader(client).get(await readTool(values, client));
		return formOf(tool, saved, isAgentVariant(this.getNode()));
	}).catch(({ message }: Error) => asSaved(message));
}

/** The editor resolves expressions itself, and passes on nothing for one that lacks its data. */
const hasNoResultYet = (values: Values): boolean =>
	isBlank(values.written(toolField)) || isNoValue(values.written(spaceField));

function formOf(
	tool: Tool,
	saved: ResourceMapperField[],
	isForModel: boolean,
): ResourceMapperFields {
	const fields = mapperFields(tool.inputSchema, isForModel);
	const names = new Set(fields.map(({ id }) => id));
	const strays = saved
		.filter(({ id, removed }) => !removed && !names.has(id))
		.map((field) => ({ ...field, displayName: `${field.id} (not in this tool)`, required: false }));
	return {
		fields: [...fields, ...strays],
		emptyFieldsNotice: guideTo(tool),
	};
}

/** Shown where there is no form: for a tool without fields, and under Map Automatically. */
function guideTo({ inputSchema }: Tool): string {
	const lines = inputsOf(inputSchema).map(
		({ name, shape: { description } }) =>
			`<b>${asHtml(name)}</b>${description ? `: ${asHtml(description)}` : ''}`,
	);
	const summary = takesAnyField(inputSchema)
		? 'This tool takes any field. Map Automatically sends all that an item has.'
		: lines.length > 0
			? 'Of each item, the fields with these names are sent:'
			: "This tool names no input fields. To send any, set 'Input Mode' to JSON.";
	return [summary, ...lines].join('<br>');
}
