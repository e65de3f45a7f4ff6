import { setting, target } from '../../../form/fields';

export const name = target('Name', 'name', {
	required: true,
	placeholder: 'e.g. crm.lookup',
	description: 'Two or more lowercase words joined by a dot, hyphen or underscore',
});

export const description = setting('Description', 'description', {
	typeOptions: { rows: 2 },
	placeholder: 'e.g. Finds a customer by email address',
	description: 'Tells agents what the tool does and when to use it',
});

export const implementationType = setting('Type', 'implementationType', {
	type: 'options',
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
});

export const url = setting('URL', 'url', {
	placeholder: 'e.g. https://example.com/hooks/lookup',
	description: 'The public address that BCTRL sends each call to',
});

export const source = setting('Source', 'source', {
	// In a plain text field, the editor turns pasted code that holds {{ }} into an expression.
	typeOptions: { editor: 'jsEditor', rows: 8 },
	description: 'TypeScript that default-exports an async function. BCTRL never gives it back.',
});

export const sourceTurnId = setting('Turn ID', 'sourceTurnId', {
	placeholder: 'e.g. turn_u3fQ…',
	hint: "In BCTRL, look in the trace of the Agent's run for a span of the type agent_turn. This is its resourceId.",
	description: 'The agent turn to save as a tool. It cannot be changed once the tool exists.',
});

export const timeoutMs = setting('Timeout (Milliseconds)', 'timeoutMs', {
	type: 'number',
	typeOptions: { minValue: 1, maxValue: 120000 },
	default: 30000,
	description: 'How long BCTRL lets one call of the tool take',
});

export const runtimeTypes = setting('Runtime Types', 'runtimeTypes', {
	type: 'multiOptions',
	default: [],
	description: 'The kinds of runtime that the tool works with',
	options: [
		{ name: 'Browser', value: 'browser' },
		{ name: 'Desktop', value: 'desktop' },
		{ name: 'Spreadsheet', value: 'spreadsheet', description: 'Only on an unversioned server' },
	],
});

export const modes = setting('Modes', 'modes', {
	type: 'multiOptions',
	default: [],
	description: 'How the tool may be called. Only on an unversioned server.',
	options: [
		{ name: 'Asynchronous', value: 'async' },
		{ name: 'Synchronous', value: 'sync' },
	],
});

// Only a table has these, as columns.

export const isDeleted = setting('Delete', 'delete', { type: 'boolean', default: false });

export const renamedFrom = target('Renamed From', 'renamedFrom');
