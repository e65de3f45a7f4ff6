import { updateDisplayOptions } from 'n8n-workflow';
import type { INodeProperties } from 'n8n-workflow';

import { spaceField } from '../locators';
import { callTool } from './callTool';
import { cancelCall } from './cancelCall';
import { createTool } from './createTool';
import { deleteTool } from './deleteTool';
import { getCall } from './getCall';
import { getCalls } from './getCalls';
import { getTool } from './getTool';
import { getTools } from './getTools';
import { concurrencyField, optionsField, type Operation } from './operation';
import { respondToCall } from './respondToCall';
import { updateTool } from './updateTool';
import { upsertTool } from './upsertTool';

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
