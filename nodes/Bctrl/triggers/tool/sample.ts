import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { setting } from '../../form/fields';
import { inputForm } from '../../form/schemaForm';
import { itemValues } from '../../form/values';
import { isObject, objectOf } from '../../json';
import { parseKeepingDigits } from '../../longNumbers';
import { sampleOf } from '../../schema/sample';

export const testWithField = setting('Test With', 'testWith', {
	type: 'options',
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
});

/** n8n runs a trigger at once if it has no method to listen for. A workflow under test is never "active". */
export const METHOD_TO_LISTEN_FOR =
	'={{ $parameter.testWith === "sample" && !$workflow.active ? "" : "POST" }}';

export const wantsSample = (context: IExecuteFunctions): boolean =>
	context.getMode() === 'manual' && context.getNode().parameters.testWith === 'sample';

export function sampleItem(context: IExecuteFunctions): INodeExecutionData {
	const values = itemValues(context)(0);
	const schema = inputForm.read(values) ?? {};
	const { inputSchemaType, inputExample } = context.getNode().parameters;
	const example = inputSchemaType === 'example' && parseKeepingDigits(String(inputExample));
	return { json: isObject(example) ? example : objectOf(sampleOf(schema)) };
}
