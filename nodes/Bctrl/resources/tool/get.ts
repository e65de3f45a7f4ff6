import type { IDataObject } from 'n8n-workflow';

import { target } from '../../form/fields';
import type { Values } from '../../form/values';
import { flag, oneOf, trimmed } from '../../parse/scalars';
import { listOperation } from '../../run/listOperation';
import { eachItem, type Operation } from '../../run/operation';
import { simplifyField } from '../../run/output';
import { fieldsOf } from '../../schema/shape';
import { KINDS } from './definition/settings';
import { readTool, readToolSpace, toolField } from './locator';
import { toolReader } from './reader';
import { implementationOf, pathInSpace, toolList, withoutToken, type Tool } from './routes';

/** How the user wants tools shown. */
function readView(values: Values): (tool: Tool) => IDataObject {
	const isSimple = values.optional(simplifyField, flag);
	return (tool) => (isSimple ? simplify(withoutToken(tool)) : withoutToken(tool));
}

function simplify(tool: Tool): IDataObject {
	const { type, url = null, timeoutMs = null } = implementationOf(tool);
	const { id, name, description, spaceId, updatedAt = null } = tool;
	const inputs = [...fieldsOf(tool.inputSchema).keys()];
	return { id, name, description, type, url, timeoutMs, inputs, spaceId, updatedAt };
}

export const get: Operation = {
	resource: 'tool',
	entry: {
		name: 'Get',
		value: 'get',
		action: 'Get tool',
		description: 'Read a custom or built-in tool, with its schemas',
	},
	fields: [toolField, simplifyField],
	mayFollowDryRun: true,
	plan: eachItem(async ({ values, client }) => {
		const view = readView(values);
		const tool = await readTool(values, client);
		const reader = toolReader(client);
		reader.want(tool);
		const { space, ref, isName } = tool;
		const path = space && !isName && !client.version.isDated ? pathInSpace(space, ref) : undefined;
		return { run: async () => ({ json: view(await reader.get(tool, path)) }) };
	}),
};

const nameContains = target('Name Contains', 'nameContains', {
	placeholder: 'e.g. crm',
	description: 'Matches in any letter case',
});

const type = target('Type', 'type', {
	type: 'options',
	default: 'webhook',
	options: [
		{ name: 'Built-In', value: 'builtin' },
		{ name: 'Code', value: 'code' },
		{ name: 'Webhook', value: 'webhook' },
		{ name: 'Workflow', value: 'workflow' },
	],
});

export const getAll = listOperation({
	resource: 'tool',
	plural: 'tools',
	description: 'List the custom and built-in tools of a Space',
	fields: [simplifyField],
	filters: [nameContains, type],
	async read({ values, client }, filters) {
		const jsonOf = readView(values);
		const part = filters.optional(nameContains, trimmed)?.toLowerCase();
		const kind = filters.optional(type, oneOf(['builtin', ...KINDS]));
		const list = toolList(client.version, await readToolSpace(values, client));
		const matches = (tool: Tool) =>
			(!part || tool.name.toLowerCase().includes(part)) &&
			(!kind || implementationOf(tool).type === kind);
		return { list, matches: part || kind ? matches : undefined, jsonOf };
	},
});
