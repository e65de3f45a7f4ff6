import type { INodeProperties, INodePropertyMode } from 'n8n-workflow';

import type { Target } from './http/request';
import { identifier, isBlank } from './parse/scalars';
import type { Values } from './form/values';
import { Problem } from './problem';

const listMode = { displayName: 'From List', name: 'list' };

export const fromList = (searchListMethod: string): INodePropertyMode => ({
	...listMode,
	type: 'list',
	typeOptions: { searchListMethod, searchable: true },
});

export const spaceField: INodeProperties = {
	displayName: 'Space',
	name: 'space',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	description: "Leave empty for the API key's default Space",
	modes: [
		{ ...fromList('searchSpaces'), placeholder: 'Default Space' },
		{ displayName: 'By ID or Name', name: 'id', type: 'string', placeholder: 'e.g. production' },
	],
};

export const toolField: INodeProperties = {
	displayName: 'Tool',
	name: 'tool',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	required: true,
	typeOptions: { loadOptionsDependsOn: ['space.value'] },
	modes: [
		fromList('searchTools'),
		{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. tool_u3fQ…' },
		{ displayName: 'By Name', name: 'name', type: 'string', placeholder: 'e.g. crm.lookup' },
	],
};

export function readSpace(values: Values): string | undefined {
	return values.read(spaceField, (value) => {
		if (!isBlank(value)) return identifier(value);
		// A misspelt field name must not send the work to the default Space.
		if (value !== undefined || !values.isDynamic(spaceField)) return undefined;
		throw new Problem(
			'has an expression that gives no value',
			'Check the name of the field. To mean the default Space, give empty text',
		);
	});
}

export const readTarget = (values: Values): Target => ({
	space: readSpace(values),
	ref: values.read(toolField, identifier),
	isName: values.mode(toolField) === 'name',
});
