import type { INodeProperties } from 'n8n-workflow';

import { optionsField } from '../../../form/options';
import type { Values } from '../../../form/values';
import { flag, setOf, trimmed, type Parser } from '../../../parse/scalars';
import { labelled, Problem } from '../../../problem';
import { name } from './fields';
import { plainKey } from './formats';
import { suggestName, toolName } from './names';
import { webhookUrl } from './settings';

const forJson = { show: { '/definitionMode': ['json'] } };

const defaultUrl: INodeProperties = {
	displayName: 'Default URL',
	name: 'defaultUrl',
	type: 'string',
	default: '',
	displayOptions: forJson,
	placeholder: 'e.g. https://example.com/hooks/lookup',
	description:
		'The webhook for a definition that names nothing to run, such as an MCP tool. Use an expression to give each tool its own.',
};

const fixNames: INodeProperties = {
	displayName: 'Fix Names',
	name: 'fixNames',
	type: 'boolean',
	default: false,
	description:
		'Whether to turn a name that BCTRL would refuse into one that it takes, such as getJiraIssue into get_jira_issue',
};

const ignoreFields: INodeProperties = {
	displayName: 'Ignore Fields',
	name: 'ignoreFields',
	type: 'string',
	default: '',
	displayOptions: forJson,
	placeholder: 'e.g. Owner, Notes',
	description: 'Keys or columns to leave out, separated by commas',
};

export const definitionOptions = [defaultUrl, fixNames, ignoreFields];

const keySet: Parser<Set<string>> = (value) => new Set(setOf(trimmed)(value).map(plainKey));

export const readIgnored = (values: Values): Set<string> =>
	values.group(optionsField).optional(ignoreFields, keySet) ?? new Set();

export const readDefaultUrl = (values: Values): string | undefined =>
	values.group(optionsField).optional(defaultUrl, webhookUrl, 'setting');

/** The name to send, fixed if the user asks for that. */
export function readName(values: Values, given: string): string {
	const mayFix = values.group(optionsField).optional(fixNames, flag);
	try {
		return labelled(name.displayName, () => toolName(mayFix ? suggestName(given) : given));
	} catch (error) {
		throw Problem.from(error).with(!mayFix && "The option 'Fix Names' does that for you");
	}
}
