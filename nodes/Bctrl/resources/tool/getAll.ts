import type { INodeProperties } from 'n8n-workflow';

import { filtersField, limitFields, readLimit } from '../../form/listFields';
import { collect } from '../../http/pager';
import { empty, oneOf, setOf, trimmed, type Parser } from '../../parse/scalars';
import { eachItem, type Operation } from '../../run/operation';
import { KINDS } from './definition/settings';
import { readToolSpace } from './locator';
import { toolList } from './routes';
import { readView, simplifyField } from './simplify';
import { implementationOf, type Tool } from './types';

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

const someTypes: Parser<string[]> = (value) => {
	const types = setOf(oneOf<string>(['builtin', ...KINDS]))(value);
	if (types.length === 0) throw empty();
	return types;
};

export const getAll: Operation = {
	resource: 'tool',
	entry: {
		name: 'Get Many',
		value: 'getAll',
		action: 'Get many tools',
		description: 'List the custom and built-in tools of a Space',
	},
	fields: [...limitFields, simplifyField, filters],
	plan: eachItem(async ({ values, client }) => {
		const limit = readLimit(values);
		const view = readView(values);
		const part = values.group(filters).optional(nameContains, trimmed)?.toLowerCase();
		const types = values.group(filters).optional(type, someTypes);
		const list = toolList(client.version, await readToolSpace(values, client));

		// The API has no filters of its own.
		const matches = (tool: Tool): boolean =>
			(!part || tool.name.toLowerCase().includes(part)) &&
			(!types || types.includes(implementationOf(tool).type));
		return {
			run: async () =>
				(await collect(client, list, limit, part || types ? matches : undefined)).map(view),
		};
	}),
};
