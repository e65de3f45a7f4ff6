import type { IExecuteFunctions, INodeExecutionData, JsonObject } from 'n8n-workflow';

import { inputForm } from '../../form/schemaForm';
import { itemValues, type Field } from '../../form/values';
import { objectOf } from '../../json';
import { parseKeepingDigits } from '../../longNumbers';
import { jsonObject } from '../../parse/jsonText';
import type { Parser } from '../../parse/scalars';
import { labelled } from '../../problem';
import { sampleOf } from '../../schema/sample';

const exampleField: Field = {
	displayName: 'Input Example',
	name: 'inputExample',
	type: 'json',
	kind: 'setting',
	default: '',
};

export const testWithField: Field = {
	displayName: 'Test With',
	name: 'testWith',
	type: 'options',
	kind: 'setting',
	noDataExpression: true,
	default: 'call',
	description: 'What starts a test in the editor. It makes no difference once published.',
	options: [
		{
			name: 'A Call From BCTRL',
			value: 'call',
			description: 'Wait for a call to a test copy of the tool',
		},
		{
			name: 'Sample Input',
			value: 'sample',
			description: 'Give your example or made-up values at once, to map in the next nodes',
		},
	],
};

/** n8n runs a trigger at once if it has no method to listen for. A workflow under test is never "active". */
export const METHOD_TO_LISTEN_FOR =
	'={{ $parameter.testWith === "sample" && !$workflow.active ? "" : "POST" }}';

export const wantsSample = (context: IExecuteFunctions): boolean =>
	context.getMode() === 'manual' && context.getNode().parameters.testWith === 'sample';

/** A number too long to hold exactly arrives as text. */
const asInACall: Parser<JsonObject> = (value) =>
	jsonObject((typeof value === 'string' && parseKeepingDigits(value)) || value);

export function sampleItem(context: IExecuteFunctions): INodeExecutionData {
	const values = itemValues(context)(0);
	const schema = inputForm.read(values) ?? {};
	const isExample = context.getNode().parameters.inputSchemaType === 'example';
	const example = isExample ? values.optional(exampleField, asInACall) : undefined;
	return { json: example ?? labelled('Input Schema', () => objectOf(sampleOf(schema))) };
}
