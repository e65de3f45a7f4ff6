import type { ILoadOptionsFunctions, INodePropertyOptions } from 'n8n-workflow';

import { setting } from '../../form/fields';
import { forEditor, locator, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import type { Client } from '../../http/client';
import { collect } from '../../http/pager';
import { identifier } from '../../parse/scalars';
import { isIdOf, type Reference } from '../../run/reference';
import { locate, readSpace, spaceField } from '../space/locator';
import { isBuiltIn, toolList, type Tool } from './routes';

export const toolField = locator(
	{ displayName: 'Tool', name: 'tool', required: true },
	'searchTools',
	{ id: 'e.g. tool_u3fQ…', name: 'e.g. crm.lookup' },
);

export const someToolsField = setting('Tool Names or IDs', 'tools', {
	type: 'multiOptions',
	required: true,
	default: [],
	typeOptions: { loadOptionsMethod: 'getTools', loadOptionsDependsOn: ['space.value'] },
	description:
		'Choose from the list, or specify IDs using an <a href="https://docs.n8n.io/code/expressions/">expression</a>',
});

const labelOf = (tool: Tool): string => (isBuiltIn(tool) ? `${tool.name} (built-in)` : tool.name);

export async function getTools(this: ILoadOptionsFunctions): Promise<INodePropertyOptions[]> {
	return forEditor(this, async (values, client) => {
		const tools = await collect(
			client,
			toolList(client.version, await readToolSpace(values, client)),
		);
		// By name, so that the choice also holds in another Space, and for a tool that is made anew.
		return tools.map((tool) => ({ name: labelOf(tool), value: tool.name }));
	});
}

export const searchTools = picker({
	list: async (values, client) => toolList(client.version, await readToolSpace(values, client)),
	row(tool, values) {
		const isForChange = ['delete', 'update'].includes(
			String(values.written({ name: 'operation' })),
		);
		return !(isForChange && isBuiltIn(tool)) && { name: labelOf(tool), value: tool.id };
	},
});

/** An unversioned server takes a Space as it is typed, and has a word of its own for the default one. */
export async function readToolSpace(values: Values, client: Client): Promise<string | undefined> {
	if (client.version.isDated) return readSpace(values, client);
	return values.optional(spaceField, identifier);
}

export async function readTool(values: Values, client: Client): Promise<Reference> {
	const ref = values.read(toolField, identifier);
	const isName = values.mode(toolField) === 'name';
	// An unversioned server's IDs have no known form.
	if (!client.version.isDated) return { space: await readToolSpace(values, client), ref, isName };
	return locate(values, client, 'tool', ref, isName || !isIdOf('tool', ref));
}
