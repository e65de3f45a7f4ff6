import type { Field } from '../../../form/values';

export const name: Field = {
	displayName: 'Name',
	name: 'name',
	type: 'string',
	kind: 'target',
	required: true,
	default: '',
	placeholder: 'e.g. crm.lookup',
	description: 'Two or more lowercase words joined by a dot, hyphen or underscore',
};

export const description: Field = {
	displayName: 'Description',
	name: 'description',
	type: 'string',
	kind: 'setting',
	typeOptions: { rows: 2 },
	default: '',
	placeholder: 'e.g. Finds a customer by email address',
	description: 'Tells agents what the tool does and when to use it',
};

export const implementationType: Field = {
	displayName: 'Type',
	name: 'implementationType',
	type: 'options',
	kind: 'setting',
	default: 'webhook',
	options: [
		{ name: 'Webhook', value: 'webhook', description: 'BCTRL sends each call to a URL' },
		{ name: 'Code', value: 'code', description: 'BCTRL runs your TypeScript' },
		{
			name: 'Workflow',
			value: 'workflow',
			description: 'BCTRL replays a saved agent turn. This is not an n8n workflow.',
		},
	],
};

export const url: Field = {
	displayName: 'URL',
	name: 'url',
	type: 'string',
	kind: 'setting',
	default: '',
	placeholder: 'e.g. https://example.com/hooks/lookup',
	description: 'The public address that BCTRL sends each call to',
};

export const source: Field = {
	displayName: 'Source',
	name: 'source',
	type: 'string',
	kind: 'setting',
	// In a plain text field, the editor turns pasted code that holds {{ }} into an expression.
	typeOptions: { editor: 'jsEditor', rows: 8 },
	default: '',
	description: 'TypeScript that default-exports an async function. BCTRL never gives it back.',
};

export const sourceTurnId: Field = {
	displayName: 'Turn ID',
	name: 'sourceTurnId',
	type: 'string',
	kind: 'setting',
	default: '',
	placeholder: 'e.g. turn_u3fQ…',
	hint: "In BCTRL, look in the trace of the Agent's run for a span of the type agent_turn. This is its resourceId.",
	description: 'The agent turn to save as a tool. It cannot be changed once the tool exists.',
};

export const timeoutMs: Field = {
	displayName: 'Timeout (Milliseconds)',
	name: 'timeoutMs',
	type: 'number',
	kind: 'setting',
	typeOptions: { minValue: 1, maxValue: 120000 },
	default: 30000,
	description: 'How long BCTRL lets one call of the tool take',
};

export const runtimeTypes: Field = {
	displayName: 'Runtime Types',
	name: 'runtimeTypes',
	type: 'multiOptions',
	kind: 'setting',
	default: [],
	description: 'The kinds of runtime that the tool works with',
	options: [
		{ name: 'Browser', value: 'browser' },
		{ name: 'Desktop', value: 'desktop' },
		{ name: 'Spreadsheet', value: 'spreadsheet', description: 'Only on an unversioned server' },
	],
};

export const modes: Field = {
	displayName: 'Modes',
	name: 'modes',
	type: 'multiOptions',
	kind: 'setting',
	default: [],
	description: 'How the tool may be called. Only on an unversioned server.',
	options: [
		{ name: 'Asynchronous', value: 'async' },
		{ name: 'Synchronous', value: 'sync' },
	],
};

// Only a table has these, as columns.

export const isDeleted: Field = {
	displayName: 'Delete',
	name: 'delete',
	type: 'boolean',
	kind: 'setting',
	default: false,
};

export const renamedFrom: Field = {
	displayName: 'Renamed From',
	name: 'renamedFrom',
	type: 'string',
	kind: 'target',
	default: '',
};
