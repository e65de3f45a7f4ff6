import { updateDisplayOptions } from 'n8n-workflow';
import type { INodeProperties } from 'n8n-workflow';

import { spaceField } from './locators';
import { callTool } from './resources/toolCall/call';
import { cancelCall } from './resources/toolCall/cancel';
import { createTool } from './resources/tool/create';
import { deleteTool } from './resources/tool/delete';
import { getCall } from './resources/toolCall/get';
import { getCalls } from './resources/toolCall/getAll';
import { getTool } from './resources/tool/get';
import { getTools } from './resources/tool/getAll';
import { concurrencyField, optionsField, type Operation } from './run/operation';
import { respondToCall } from './resources/toolCall/respond';
import { updateTool } from './resources/tool/update';
import { upsertTool } from './resources/tool/upsert';

/** Drives the dropdown, in this order, as well as which fields show and what runs. */
export const operations: Operation[] = [
	callTool,
	createTool,
	upsertTool,
	deleteTool,
	getTool,
	getTools,
	updateTool,
	cancelCall,
	getCall,
	getCalls,
	respondToCall,
];

const dropdown = (resource: Operation['resource'], { entry }: Operation): INodeProperties => ({
	displayName: 'Operation',
	name: 'operation',
	type: 'options',
	noDataExpression: true,
	displayOptions: { show: { resource: [resource] } },
	options: operations.filter((each) => each.resource === resource).map((each) => each.entry),
	default: `${entry.value}`,
});

function form(operation: Operation): INodeProperties[] {
	const { resource, entry, fields, options = [] } = operation;
	return updateDisplayOptions({ show: { resource: [resource], operation: [entry.value] } }, [
		...fields,
		{ ...optionsField, options: [...options, concurrencyField(operation)] },
	]);
}

export const operationFields: INodeProperties[] = [
	dropdown('tool', createTool),
	dropdown('toolCall', getCall),
	spaceField,
	...operations.flatMap(form),
];
