import type { Field } from '../../form/values';
import { empty, oneOf, setOf, trimmed, type Parser } from '../../parse/scalars';
import { listOperation } from '../../run/listOperation';
import { KINDS } from './definition/settings';
import { readToolSpace } from './locator';
import { toolList } from './routes';
import { readView, simplifyField } from './simplify';
import { implementationOf, type Tool } from './types';

const nameContains: Field<'target'> = {
	displayName: 'Name Contains',
	name: 'nameContains',
	type: 'string',
	kind: 'target',
	default: '',
	placeholder: 'e.g. crm',
	description: 'Matches in any letter case',
};

const type: Field<'target'> = {
	displayName: 'Type',
	name: 'type',
	type: 'options',
	kind: 'target',
	default: 'webhook',
	options: [
		{ name: 'Built-In', value: 'builtin' },
		{ name: 'Code', value: 'code' },
		{ name: 'Webhook', value: 'webhook' },
		{ name: 'Workflow', value: 'workflow' },
	],
};

const someTypes: Parser<string[]> = (value) => {
	const types = setOf(oneOf<string>(['builtin', ...KINDS]))(value);
	if (types.length === 0) throw empty();
	return types;
};

export const getAll = listOperation({
	resource: 'tool',
	plural: 'tools',
	description: 'List the custom and built-in tools of a Space',
	fields: [simplifyField],
	filters: [nameContains, type],
	async read({ values, client }, filters) {
		const jsonOf = readView(values);
		const part = filters.optional(nameContains, trimmed)?.toLowerCase();
		const types = filters.optional(type, someTypes);
		const list = toolList(client.version, await readToolSpace(values, client));
		const matches = (tool: Tool): boolean =>
			(!part || tool.name.toLowerCase().includes(part)) &&
			(!types || types.includes(implementationOf(tool).type));
		return { list, matches: part || types ? matches : undefined, jsonOf };
	},
});
