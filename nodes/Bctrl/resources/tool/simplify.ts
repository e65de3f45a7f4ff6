import type { IDataObject } from 'n8n-workflow';

import type { Field, Values } from '../../form/values';
import { flag } from '../../parse/scalars';
import { fieldsOf } from '../../schema/inputs';
import { withoutToken } from './served';
import { implementationOf, type Tool } from './types';

export const simplifyField: Field = {
	displayName: 'Simplify',
	name: 'simplify',
	type: 'boolean',
	kind: 'setting',
	default: false,
	description: 'Whether to return a simplified version of the response instead of the raw data',
};

/** How the user wants tools shown. */
export function readView(values: Values): (tool: Tool) => IDataObject {
	const isSimple = values.optional(simplifyField, flag);
	return (tool) => (isSimple ? simplify(withoutToken(tool)) : withoutToken(tool));
}

function simplify(tool: Tool): IDataObject {
	const { type, url = null, timeoutMs = null } = implementationOf(tool);
	const { id, name, description, spaceId, updatedAt = null } = tool;
	const inputs = [...fieldsOf(tool.inputSchema).keys()];
	return { id, name, description, type, url, timeoutMs, inputs, spaceId, updatedAt };
}
