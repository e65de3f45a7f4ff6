import type {
	ILoadOptionsFunctions,
	INodeProperties,
	JsonObject,
	ResourceMapperField,
	ResourceMapperFields,
	ResourceMapperTypeOptions,
} from 'n8n-workflow';

import { inputData, setting } from '../../form/fields';
import { argumentGuide, forModel, mapperFields } from '../../form/mapperFields';
import { forEditor, subaccountField } from '../../form/picker';
import { editorValues, isAgentVariant, type Field, type Values } from '../../form/values';
import { listOf, objectOf, parseOrUndefined } from '../../json';
import { isBlank } from '../../parse/scalars';
import { asHtml } from '../../problem';
import { descriptionOf, fieldsOf, takesAnyField } from '../../schema/shape';
import { spaceField } from '../space/locator';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import type { Tool } from '../tool/routes';

/*
 * The editor erases the values of a mapper when a parameter that it depends on changes, and notices
 * no such change while any expression of the node lacks its data. So this one depends on nothing.
 * Instead it moves by one row when it is out of date: the editor then builds it anew, and reads
 * its fields as on opening the node, which keeps the values.
 */

export const inputMode = setting('Input Mode', 'inputMode', {
	type: 'options',
	noDataExpression: true,
	default: 'fields',
	options: [
		{ name: 'Fields Below', value: 'fields', description: "A form made from the tool's schema" },
		{ name: 'JSON', value: 'json', description: 'One JSON object, sent as it is' },
	],
});

/** What `formState` gives in the editor, as JSON. */
interface FormState {
	/** What the fields must be made for: Tool, Space and Subaccount as written, and the starred fields. */
	subject: string;
	isMoved: boolean;
	hasValues: boolean;
	hasJson: boolean;
	/** The form's values as JSON, with their expressions. */
	written: string;
}

/** The form's last field is hidden, and holds the state that the form was made in. */
const formState: INodeProperties = {
	displayName: 'Form State',
	name: 'formState',
	type: 'hidden',
	default: `={{ (() => {
		const values = $rawParameter.input?.value ?? {};
		const starred = Object.keys(values).filter((name) => String(values[name]).includes('fromAI-override'));
		const subaccount = $rawParameter.options?.subaccount?.value ?? '';
		const subject = encodeURIComponent([$rawParameter.tool, $rawParameter.space, starred.sort()].join() + subaccount);
		const last = $rawParameter.input?.schema?.at(-1);
		const isMoved = (last?.defaultValue === true) === (last?.displayName === subject);
		const hasValues = Object.keys(values).length > 0;
		const hasJson = ($rawParameter.inputJson ?? '{}') !== '{}';
		return JSON.stringify({ subject, isMoved, hasValues, hasJson, written: JSON.stringify(values) });
	})() }}`.replace(/\s+/g, ' '),
};

const inForm = { inputMode: ['fields'] };
const inJson = { inputMode: ['json'] };
const withoutFields = { '/input.schema[0].display': [false] };

const resourceMapper: ResourceMapperTypeOptions = {
	resourceMapperMethod: 'getInputFields',
	mode: 'add',
	valuesLabel: 'Input',
	fieldWords: { singular: 'field', plural: 'fields' },
	addAllFields: false,
	supportAutoMap: true,
	hideNoDataError: true,
	refreshStaleSchemaOnOpen: true,
};

export const mapper: INodeProperties = {
	displayName: 'Input',
	name: 'input',
	type: 'resourceMapper',
	noDataExpression: true,
	default: { mappingMode: 'defineBelow', value: null },
	displayOptions: { show: inForm, hide: withoutFields },
	typeOptions: { resourceMapper },
};

/** Without a mode, a mapper that has only hidden fields shows its notice. */
const emptyMapper: INodeProperties = {
	...mapper,
	displayOptions: { show: { ...inForm, ...withoutFields } },
	typeOptions: { resourceMapper: { ...resourceMapper, mode: undefined as never } },
};

export const inputJson = inputData('Input', 'inputJson', {
	type: 'json',
	default: '{}',
	displayOptions: { show: inJson },
});

/**
 * A row with the name of another field. The editor tells rows apart by name,
 * and erases a value when no row has its name.
 */
const noticeAs = (
	field: INodeProperties,
	show: typeof inForm,
	when: keyof FormState,
	displayName: string,
): INodeProperties => ({
	...field,
	displayName,
	type: 'notice',
	typeOptions: {},
	displayOptions: { show, hide: { formState: [{ _cnd: { includes: `"${when}":false` } }] } },
});

export const inputFields = [
	inputMode,
	formState,
	// The class is the editor's for a column that is not shown.
	{ ...noticeAs(mapper, inForm, 'isMoved', ''), typeOptions: { containerClass: 'el-col-0' } },
	mapper,
	emptyMapper,
	noticeAs(mapper, inJson, 'hasValues', "The values under 'Fields Below' are kept, but not sent"),
	inputJson,
	noticeAs(inputJson, inForm, 'hasJson', "The input under 'JSON' is kept, but not sent"),
];

const STATE_ID = '(state)';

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
	const input = objectOf(values.written(mapper));
	const filledIn = objectOf(parseOrUndefined(state.written ?? '') ?? input.value);
	const schema = listOf(input.schema) as unknown as ResourceMapperField[];
	const saved = schema.filter(({ id }) => id !== STATE_ID);
	const held = saved.filter(({ id }) => Object.hasOwn(filledIn, id));
	const removed = new Set(saved.filter((each) => each.removed).map(({ id }) => id));
	for (const { id } of held) removed.delete(id);
	// The editor itself fills in the defaults of an empty form's required fields.
	const isTyped = held.some((each) => !each.required || filledIn[each.id] !== each.defaultValue);
	const typed = isTyped ? held : [];

	function form(all: ResourceMapperField[], emptyFieldsNotice: string): ResourceMapperFields {
		// The editor keeps a field removed even if it is now required. So this answer lacks it
		// and is out of date at once, and the next one brings it back as a new field.
		const fields = all.filter(({ id, required }) => !required || !removed.has(id));
		const madeIn = hidden(STATE_ID, fields.length < all.length ? '' : (state.subject ?? ''));
		return { fields: [...fields, { ...madeIn, defaultValue: state.isMoved }], emptyFieldsNotice };
	}

	// The editor shows no error, and a notice only where it shows no field.
	const unseen = typed.map((field) => ({ ...field, display: false, required: false }));
	if (values.written(toolField) === '') return form(unseen, 'Choose a tool to see its fields');
	const isUnknown = lacksResult(values, toolField) || lacksResult(values, spaceField);
	if (isUnknown || lacksResult(values.options, subaccountField)) {
		return form(saved, 'Run the earlier nodes and open this one again to see the input fields');
	}
	// A credential that the editor cannot use says nothing against the saved form.
	let onFailure = saved;
	return forEditor(this, async (_, client) => {
		onFailure = unseen;
		const tool = await toolReader(client).get(await readTool(values, client));
		const fields = isAgentVariant(this.getNode())
			? fieldsForModel(tool, filledIn)
			: mapperFields(tool.inputSchema);
		return form([...fields, ...strays(typed, fields)], guideTo(tool));
	}).catch(({ message }: Error) => form(onFailure, asHtml(message)));
}

/** The editor resolves expressions itself, and passes on nothing for one that lacks its data. */
const lacksResult = (values: Values, field: Field): boolean =>
	Boolean(values.mode(field)) && values.written(field) !== '' && isBlank(values.written(field));

function fieldsForModel({ inputSchema }: Tool, filledIn: JsonObject): ResourceMapperField[] {
	const guide = argumentGuide(inputSchema, filledIn);
	return [...forModel(mapperFields(inputSchema)), ...(guide ? [hidden('(guide)', guide)] : [])];
}

function strays(typed: ResourceMapperField[], own: ResourceMapperField[]): ResourceMapperField[] {
	const names = new Set(own.map(({ id }) => id));
	const stray = { required: false, display: true };
	return typed
		.filter(({ id }) => !names.has(id))
		.map((field) => ({ ...field, ...stray, displayName: `${field.id} (not in this tool)` }));
}

/** Shown where there is no form: for a tool without fields, and under Map Automatically. */
function guideTo({ inputSchema }: Tool): string {
	const lines = [...fieldsOf(inputSchema)].map(([name, shape]) => {
		const description = descriptionOf(shape);
		return `<b>${asHtml(name)}</b>${description ? `: ${asHtml(description)}` : ''}`;
	});
	const summary = takesAnyField(inputSchema)
		? 'This tool takes any field. Map Automatically sends all that an item has.'
		: lines.length > 0
			? 'Of each item, the fields with these names are sent:'
			: "This tool names no input fields. To send any, set 'Input Mode' to JSON.";
	return [summary, ...lines].join('<br>');
}
