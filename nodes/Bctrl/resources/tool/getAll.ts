import type { INodeProperties } from 'n8n-workflow';

import { collect } from '../../http/pager';
import { toolList } from './reader';
import { implementationOf, type Tool } from '../../http/request';
import { KINDS } from './definition/settings';
import { oneOf, setOf, trimmed } from '../../parse/scalars';
import { readSpace } from '../../locators';
import { filtersField, limitFields, readLimit } from '../../form/listFields';
import type { Operation } from '../../run/operation';
import { readView, simplifyField } from './simplify';

const nameContains: INodeProperties = {
	displayName: 'Name Contains',
	name: 'nameContains',
	type: 'string',
	default: '',
	placeholder: 'e.g. crm',
	description: 'Matches in any letter case',
};

const type: INodeProperties = {
	displayName: 'Type',
	name: 'type',
	type: 'options',
	default: 'webhook',
	options: [
		{ name: 'Built-In', value: 'builtin' },
		{ name: 'Code', value: 'code' },
		{ name: 'Webhook', value: 'webhook' },
		{ name: 'Workflow', value: 'workflow' },
	],
};

const filters: INodeProperties = { ...filtersField, options: [nameContains, type] };

export const getTools: Operation = {
	resource: 'tool',
	entry: {
		name: 'Get Many',
		value: 'getAll',
		action: 'Get many tools',
		description: 'List the custom and built-in tools of a Space',
	},
	fields: [...limitFields, simplifyField, filters],
	plan(values, { client }) {
		const list = toolList(readSpace(values));
		const limit = readLimit(values);
		const view = readView(values);
		const part = values.group(filters).optional(nameContains, trimmed)?.toLowerCase();
		const types = values.group(filters).optional(type, setOf(oneOf<string>(['builtin', ...KINDS])));

		// The API has no filters of its own.
		const matches = (tool: Tool): boolean =>
			(!part || tool.name.toLowerCase().includes(part)) &&
			(!types?.length || types.includes(implementationOf(tool).type));
		return {
			run: async () =>
				(await collect(client, list, limit, part || types ? matches : undefined)).map(view),
		};
	},
};
