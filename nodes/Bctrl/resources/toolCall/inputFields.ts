import type { INodeProperties, ResourceMapperTypeOptions } from 'n8n-workflow';

import type { Field } from '../../form/values';

/*
 * The editor erases the values of a mapper when a parameter that it depends on changes, and notices
 * no such change while any expression of the node lacks its data. So this one depends on nothing.
 * Instead it moves by one row when it is out of date: the editor then builds it anew, and reads
 * its fields as on opening the node, which keeps the values.
 */

export const inputMode: Field = {
	displayName: 'Input Mode',
	name: 'inputMode',
	type: 'options',
	kind: 'setting',
	noDataExpression: true,
	default: 'fields',
	options: [
		{ name: 'Fields Below', value: 'fields', description: "A form made from the tool's schema" },
		{ name: 'JSON', value: 'json', description: 'One JSON object, sent as it is' },
	],
};

/** What `formState` gives in the editor, as JSON. */
export interface FormState {
	/** What the fields must be made for: Tool and Space as they are written, and the starred fields. */
	subject: string;
	isMoved: boolean;
	hasValues: boolean;
	hasJson: boolean;
	/** The form's values as JSON, with their expressions. */
	written: string;
}

/** The form's last field is hidden, and holds the state that the form was made in. */
export const formState: INodeProperties = {
	displayName: 'Form State',
	name: 'formState',
	type: 'hidden',
	default: `={{ (() => {
		const values = $rawParameter.input?.value ?? {};
		const starred = Object.keys(values).filter((name) => String(values[name]).includes('fromAI-override'));
		const subject = encodeURIComponent([$rawParameter.tool, $rawParameter.space, starred.sort()].join());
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

export const inputJson: Field = {
	displayName: 'Input',
	name: 'inputJson',
	type: 'json',
	kind: 'input',
	default: '{}',
	displayOptions: { show: inJson },
};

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
