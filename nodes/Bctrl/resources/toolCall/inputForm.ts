import type {
	ILoadOptionsFunctions,
	JsonObject,
	ResourceMapperField,
	ResourceMapperFields,
} from 'n8n-workflow';

import { argumentGuide } from '../../form/argumentGuide';
import { forModel, mapperFields } from '../../form/mapperFields';
import { editorValues, isAgentVariant } from '../../form/nodeValues';
import { forEditor } from '../../form/picker';
import type { Values } from '../../form/values';
import { listOf, objectOf, parseOrUndefined } from '../../json';
import { isBlank } from '../../parse/scalars';
import { inputsOf, takesAnyField } from '../../schema/inputs';
import { spaceField } from '../space/locator';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import type { Tool } from '../tool/types';
import { formState, mapper, type FormState } from './inputFields';

const savedSchema = { name: 'schema', displayName: 'Input' };

const STATE_ID = '(state)';

const asHtml = (text: string): string => text.replaceAll('<', '&lt;');

/** A field that nobody sees, to save some text with the form. */
const hidden = (id: string, text: string): ResourceMapperField => ({
	id,
	displayName: text,
	required: false,
	removed: true,
	display: false,
	defaultMatch: false,
	canBeUsedToMatch: false,
	type: 'string',
});

/** The fields of Call's form. The editor erases the value of any field that is not in the answer. */
export async function getInputFields(this: ILoadOptionsFunctions): Promise<ResourceMapperFields> {
	const values = editorValues(this);
	const state: Partial<FormState> = objectOf(parseOrUndefined(String(values.written(formState))));
	const form = await formOf(this, values, state);
	const madeIn = { ...hidden(STATE_ID, state.subject ?? ''), defaultValue: state.isMoved };
	return { ...form, fields: [...form.fields, madeIn] };
}

async function formOf(
	context: ILoadOptionsFunctions,
	values: Values,
	{ written }: Partial<FormState>,
): Promise<ResourceMapperFields> {
	const filledIn = objectOf(parseOrUndefined(written ?? ''));
	const saved = (
		listOf(values.group(mapper).written(savedSchema)) as unknown as ResourceMapperField[]
	).filter(({ id }) => id !== STATE_ID);
	// Without the state, any field that is shown may hold something.
	const typed = saved.filter(({ id, removed, defaultValue }) =>
		written ? Object.hasOwn(filledIn, id) && filledIn[id] !== defaultValue : !removed,
	);
	// The editor shows no error, and a notice only in place of the fields.
	const withNotice = (notice: string): ResourceMapperFields => ({
		fields: typed.length > 0 ? saved : [],
		emptyFieldsNotice: asHtml(notice),
	});

	if (values.written(toolField) === '') return withNotice('Choose a tool to see its input fields');
	if (hasNoResultYet(values)) {
		const notice = 'Run the earlier nodes and open this one again to see the input fields';
		return { fields: saved, emptyFieldsNotice: notice };
	}
	return await forEditor(context, async (_, client) => {
		const tool = await toolReader(client).get(await readTool(values, client));
		const fields = isAgentVariant(context.getNode())
			? fieldsForModel(tool, filledIn)
			: mapperFields(tool.inputSchema);
		return { fields: [...fields, ...strays(typed, fields)], emptyFieldsNotice: guideTo(tool) };
	}).catch(({ message }: Error) => withNotice(message));
}

/** The editor resolves expressions itself, and passes on nothing for one that lacks its data. */
const hasNoResultYet = (values: Values): boolean =>
	[toolField, spaceField].some(
		(field) => values.written(field) !== '' && isBlank(values.written(field)),
	);

function fieldsForModel({ inputSchema }: Tool, filledIn: JsonObject): ResourceMapperField[] {
	const guide = argumentGuide(inputSchema, filledIn);
	return [...forModel(mapperFields(inputSchema)), ...(guide ? [hidden('(guide)', guide)] : [])];
}

function strays(typed: ResourceMapperField[], own: ResourceMapperField[]): ResourceMapperField[] {
	const names = new Set(own.map(({ id }) => id));
	return typed
		.filter(({ id }) => !names.has(id))
		.map((field) => ({ ...field, displayName: `${field.id} (not in this tool)`, required: false }));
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
