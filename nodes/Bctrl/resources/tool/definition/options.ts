import type { Field, Values } from '../../../form/values';
import { flag, setOf, trimmed, type Parser } from '../../../parse/scalars';
import { labelled } from '../../../problem';
import { plainKey } from './columns';
import { name } from './fields';
import { isUnder, notAToolName, suggestName, toolName } from './names';
import { webhookUrl } from './settings';

const forJson = { show: { '/definitionMode': ['json'] } };

const defaultUrl: Field = {
	displayName: 'Default URL',
	name: 'defaultUrl',
	type: 'string',
	kind: 'setting',
	default: '',
	displayOptions: forJson,
	placeholder: 'e.g. https://example.com/hooks/lookup',
	description:
		'The webhook for a definition that names nothing to run, such as an MCP tool. Use an expression to give each tool its own.',
};

const fixNames: Field = {
	displayName: 'Fix Names',
	name: 'fixNames',
	type: 'boolean',
	kind: 'setting',
	default: false,
	description:
		'Whether to turn a name that BCTRL would refuse into one that it takes, such as getJiraIssue into get_jira_issue',
};

const ignoreFields: Field = {
	displayName: 'Ignore Fields',
	name: 'ignoreFields',
	type: 'string',
	kind: 'setting',
	default: '',
	displayOptions: forJson,
	placeholder: 'e.g. Owner, Notes',
	description: 'Keys or columns to leave out, separated by commas',
};

export const definitionOptions = [defaultUrl, fixNames, ignoreFields];

const keySet: Parser<Set<string>> = (value) => new Set(setOf(trimmed)(value).map(plainKey));

export const readIgnored = (values: Values): Set<string> =>
	values.options.optional(ignoreFields, keySet) ?? new Set();

export const readDefaultUrl = (values: Values): string | undefined =>
	values.options.optional(defaultUrl, webhookUrl);

/** The name to send, fixed if the user asks for that and it stays in the namespace. */
export function readName(values: Values, given: string, namespace?: string): string {
	const mayFix = values.options.optional(fixNames, flag);
	return labelled(name.displayName, () => {
		const fixed = suggestName(given);
		if (!fixed || !isUnder(namespace, fixed)) throw notAToolName(given);
		if (mayFix || fixed === given) return toolName(fixed);
		throw notAToolName(given, fixed).with("The option 'Fix Names' does that for you");
	});
}
