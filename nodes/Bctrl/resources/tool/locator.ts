import type { INodeProperties } from 'n8n-workflow';

import { fromList, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import type { Client } from '../../http/client';
import { identifier } from '../../parse/scalars';
import type { Subject } from '../../run/reference';
import { locate, readSpace } from '../space/locator';
import { toolKind } from './reader';
import { toolList } from './routes';
import { isBuiltIn } from './types';

export const toolField: INodeProperties = {
	displayName: 'Tool',
	name: 'tool',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	required: true,
	modes: [
		fromList('searchTools'),
		{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. tool_u3fQ…' },
		{ displayName: 'By Name', name: 'name', type: 'string', placeholder: 'e.g. crm.lookup' },
	],
};

const operation = { name: 'operation', displayName: 'Operation' };

export const searchTools = picker({
	noun: 'tools',
	worksUnversioned: true,
	list: async (values, client) => toolList(client.version, await readSpace(values, client)),
	row(tool, values) {
		if (!isBuiltIn(tool)) return { name: tool.name, value: tool.id };
		const isForChange = ['delete', 'update'].includes(values.read(operation, String));
		return !isForChange && { name: `${tool.name} (built-in)`, value: tool.id };
	},
});

export async function readTool(values: Values, client: Client): Promise<Subject> {
	const ref = values.read(toolField, identifier);
	return await locate(values, client, toolKind, { ref, isName: values.mode(toolField) === 'name' });
}

/** The tool of this name in the form's Space. */
export async function toolNamed(ref: string, values: Values, client: Client): Promise<Subject> {
	return await locate(values, client, toolKind, { ref, isName: true });
}
