import type { INodeProperties } from 'n8n-workflow';

import { collect } from '../../http/pager';
import { ToolCalls } from './routes';
import { CALL_STATUSES, isId, type ToolCall } from '../../http/request';
import { TOOL_NAME } from '../tool/definition/settings';
import { identifier, oneOf } from '../../parse/scalars';
import { readSpace, toolField } from '../../locators';
import { filtersField, limitFields, readLimit } from '../../form/listFields';
import type { Operation } from '../../run/operation';

const status: INodeProperties = {
	displayName: 'Status',
	name: 'status',
	type: 'options',
	default: 'awaiting_input',
	options: [
		{ name: 'Awaiting Input', value: 'awaiting_input' },
		{ name: 'Canceled', value: 'canceled' },
		{ name: 'Failed', value: 'failed' },
		{ name: 'Queued', value: 'queued' },
		{ name: 'Running', value: 'running' },
		{ name: 'Succeeded', value: 'succeeded' },
		{ name: 'Unknown', value: 'unknown' },
	],
};

const tool: INodeProperties = { ...toolField, required: false };

const filters: INodeProperties = { ...filtersField, options: [status, tool] };

export const getCalls: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Get Many',
		value: 'getAll',
		action: 'Get many tool calls',
		description: 'List calls, newest first, without their results',
	},
	fields: [...limitFields, filters],
	plan(values, { client, tools }) {
		const space = readSpace(values);
		const calls = new ToolCalls(client, space);
		const limit = readLimit(values);
		const ref = values.group(filters).optional(tool, identifier);
		const wanted = values.group(filters).optional(status, oneOf(CALL_STATUSES));
		return {
			async run() {
				const name = ref && isId(ref) ? (await tools.get({ space, ref, isName: false })).name : ref;
				// The API's filter takes a name, but not one with capitals, such as browser.setInputFiles.
				const isFilterable = !name || TOOL_NAME.test(name);
				const list = calls.list({ status: wanted, tool: isFilterable ? name : undefined });
				const matches = isFilterable ? undefined : (call: ToolCall) => call.tool === name;
				return (await collect(client, list, limit, matches)).map((call) => ({ call }));
			},
		};
	},
};
