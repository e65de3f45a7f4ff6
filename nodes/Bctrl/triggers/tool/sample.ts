import type {
	IExecuteFunctions,
	INodeExecutionData,
	INodeProperties,
	JsonObject,
	JsonValue,
} from 'n8n-workflow';

import { itemValues } from '../../form/nodeValues';
import { inputForm } from '../../form/schemaForm';
import { isObject } from '../../json';
import { fieldsOf, inputsOf } from '../../schema/inputs';
import type { Shape } from '../../schema/shape';

export const testWithField: INodeProperties = {
	displayName: 'Test With',
	name: 'testWith',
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
			description: 'Give a made-up value for each input at once, to map in the next nodes',
		},
	],
};

/** n8n runs a trigger at once if it has no method to listen for. A workflow under test is never "active". */
export const METHOD_TO_LISTEN_FOR =
	'={{ $parameter.testWith === "sample" && !$workflow.active ? "" : "POST" }}';

export const wantsSample = (context: IExecuteFunctions): boolean =>
	context.getMode() === 'manual' && context.getNode().parameters.testWith === 'sample';

export const sampleItem = (context: IExecuteFunctions): INodeExecutionData => ({
	json: sampleObject(inputForm.read(itemValues(context)(0))),
});

function sampleObject(schema: JsonValue | undefined): JsonObject {
	if (!isObject(schema)) return {};
	return Object.fromEntries(
		inputsOf(schema).map(({ name, shape, entries }) => [
			name,
			shape.types?.includes('array')
				? (shape.default ?? [sampleValue(name, entries, shape.items)])
				: sampleValue(name, shape, fieldsOf(schema).get(name)),
		]),
	);
}

function sampleValue(name: string, shape: Shape, schema: JsonValue | undefined): JsonValue {
	const type = shape.types?.find((each) => each !== 'null') ?? 'string';
	if (type === 'object') return sampleObject(schema);
	const byType: Record<string, JsonValue> = { number: 1, integer: 1, boolean: true, array: [] };
	return shape.default ?? shape.choices?.[0]?.value ?? byType[type] ?? `Sample ${name}`;
}
