import type { IDataObject, INodeProperties } from 'n8n-workflow';

import { implementationOf, type Tool } from '../../http/request';
import { flag } from '../../parse/scalars';
import type { Values } from '../../form/values';
import { inputsOf } from '../../schema/shape';

export const simplifyField: INodeProperties = {
	displayName: 'Simplify',
	name: 'simplify',
	type: 'boolean',
	default: false,
	description: 'Whether to return a simplified version of the response instead of the raw data',
};

/** How the user wants tools shown. */
export const readView = (values: Values): ((tool: Tool) => IDataObject) =>
	values.optional(simplifyField, flag) ? simplify : (tool) => tool;

function simplify(tool: Tool): IDataObject {
	const { type, url = null, timeoutMs = null } = implementationOf(tool);
	const { id, name, description, spaceId, updatedAt = null } = tool;
	const inputs = inputsOf(tool.inputSchema).map((input) => input.name);
	return { id, name, description, type, url, timeoutMs, inputs, spaceId, updatedAt };
}
