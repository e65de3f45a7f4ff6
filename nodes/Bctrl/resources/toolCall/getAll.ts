import type { INodeProperties } from 'n8n-workflow';

import { filtersField, limitFields, readLimit } from '../../form/listFields';
import { collect } from '../../http/pager';
import { identifier } from '../../parse/scalars';
import { eachItem, type Operation } from '../../run/operation';
import { isIdOf } from '../../run/reference';
import { anyStatus, statusField } from '../activity/status';
import { readSpace } from '../space/locator';
import { TOOL_NAME } from '../tool/definition/names';
import { toolField } from '../tool/locator';
import { toolKind, toolReader } from '../tool/reader';
import { calls, type ToolCall } from './routes';

const tool: INodeProperties = { ...toolField, required: false };

const filters: INodeProperties = { ...filtersField, options: [statusField, tool] };

export const getAll: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Get Many',
		value: 'getAll',
		action: 'Get many tool calls',
		description: 'List calls, newest first, without their results',
	},
	fields: [...limitFields, filters],
	plan: eachItem(async ({ values, client }) => {
		const limit = readLimit(values);
		const ref = values.group(filters).optional(tool, identifier);
		const wanted = values.group(filters).optional(statusField, anyStatus);
		const space = await readSpace(values, client);
		const isId = ref && values.group(filters).mode(tool) !== 'name' && isIdOf(toolKind, ref);
		const name = isId ? (await toolReader(client).get({ space, ref, isName: false })).name : ref;

		// The API's filter takes a name, but not one with capitals, such as browser.setInputFiles.
		const isFilterable = !name || TOOL_NAME.test(name);
		const list = calls.list(space, { status: wanted, tool: isFilterable ? name : undefined });
		const matches = isFilterable ? undefined : (call: ToolCall) => call.tool === name;
		return {
			run: async () =>
				(await collect(client, list, limit, matches)).map((call) => ({ json: { call } })),
		};
	}),
};
