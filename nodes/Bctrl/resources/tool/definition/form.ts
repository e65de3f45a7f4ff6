import { updateDisplayOptions, type INodeProperties, type JsonObject } from 'n8n-workflow';

import { inputForm, outputForm } from '../../../form/schemaForm';
import type { Field, Values } from '../../../form/values';
import type { Client } from '../../../http/client';
import type { ApiVersion } from '../../../http/connection';
import { isObject } from '../../../json';
import { jsonObject } from '../../../parse/jsonText';
import { flag, isBlank, oneOf, quote, setOf, trimmed, type Parser } from '../../../parse/scalars';
import { labelled, Problem } from '../../../problem';
import { withoutConflicts } from '../../../run/conflicts';
import type { Item, Run } from '../../../run/operation';
import { addressKey, type Reference } from '../../../run/reference';
import { secretField } from '../../secret/locator';
import { toolNamed } from '../locator';
import { assertNoneDamaged, isBlankRow, plainKey } from './columns';
import * as fields from './fields';
import { name } from './fields';
import { definitionFromJson } from './fromJson';
import {
	assertSuitsKind,
	description,
	inNamespace,
	isUnder,
	KINDS,
	notAToolName,
	readImplementation,
	readSettings,
	suggestName,
	toolName,
	typedName,
	webhookUrl,
	type Definition,
	type Kind,
} from './settings';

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

const shortenDescriptions: Field = {
	displayName: 'Shorten Descriptions',
	name: 'shortenDescriptions',
	type: 'boolean',
	kind: 'setting',
	default: false,
	displayOptions: forJson,
	description: "Whether to cut a description off at BCTRL's limit of 2,000 characters",
};

export const definitionOptions = [defaultUrl, fixNames, ignoreFields, shortenDescriptions];

const keySet: Parser<Set<string>> = (value) => new Set(setOf(trimmed)(value).map(plainKey));

const readIgnored = (values: Values): Set<string> =>
	values.options.optional(ignoreFields, keySet) ?? new Set();

/** The name to send, fixed if the user asks for that and it stays in the namespace. */
function readName(values: Values, given: string, namespace?: string): string {
	const mayFix = values.options.optional(fixNames, flag);
	return labelled(name.displayName, () => {
		const fixed = suggestName(given);
		if (!fixed || !isUnder(namespace, fixed)) throw notAToolName(given);
		if (mayFix || fixed === given) return toolName(fixed);
		throw notAToolName(given, fixed).with("The option 'Fix Names' does that for you");
	});
}

const definitionMode: Field = {
	displayName: 'Define Tool Using',
	name: 'definitionMode',
	type: 'options',
	kind: 'setting',
	noDataExpression: true,
	default: 'form',
	options: [
		{ name: 'Fields Below', value: 'form' },
		{
			name: 'JSON or Table Row',
			value: 'json',
			description:
				'A row whose columns have the labels of this form, a tool from Get, or an MCP, OpenAI, Anthropic or Gemini definition',
		},
	],
};

const definitionJson: Field = {
	displayName: 'Definition',
	name: 'definition',
	type: 'json',
	kind: 'setting',
	required: true,
	default: '',
	hint: 'To take each input item as it is, use the expression {{ $json }}',
	description:
		"Fields that BCTRL owns, such as the ID, are dropped. 'Space' decides where it goes.",
};

const forKinds = (kinds: Kind[], ...shown: INodeProperties[]): INodeProperties[] =>
	updateDisplayOptions({ show: { '/implementationType': kinds } }, shown);

const additionalFields: INodeProperties = {
	displayName: 'Additional Fields',
	name: 'additionalFields',
	type: 'collection',
	placeholder: 'Add Field',
	default: {},
	options: [
		fields.modes,
		fields.runtimeTypes,
		...forKinds(['webhook'], secretField),
		...forKinds(['webhook', 'code'], fields.timeoutMs),
	],
};

export const definitionFields: INodeProperties[] = [
	definitionMode,
	...updateDisplayOptions({ show: { definitionMode: ['json'] } }, [definitionJson]),
	...updateDisplayOptions({ show: { definitionMode: ['form'] } }, [
		fields.name,
		fields.description,
		fields.implementationType,
		...forKinds(['webhook'], fields.url),
		...forKinds(['code'], fields.source),
		...forKinds(['workflow'], fields.sourceTurnId),
		...forKinds(['webhook', 'code'], ...inputForm.fields, ...outputForm.fields),
		additionalFields,
	]),
];

const isJsonMode = (values: Values): boolean =>
	values.read(definitionMode, oneOf(['form', 'json'])) === 'json';

/** The field that tells one item's tool from another's. */
const identifyingField = (values: Values): Field =>
	isJsonMode(values) ? definitionJson : fields.name;

/** Whether every item defines the same tool. */
export const isTypedDefinition = (values: Values): boolean =>
	!values.isDynamic(identifyingField(values));

/** Whether the item is a blank row of a table. One that cannot be read is left to fail later. */
export function definesNothing({ values, json }: Item): boolean {
	try {
		const ignored = readIgnored(values);
		const given = values.optional({ ...identifyingField(values), kind: 'input' }, (value) => value);
		if (isObject(given)) return isBlankRow(given, ignored);
		return isBlank(given) && isBlankRow(json as JsonObject, ignored);
	} catch {
		return false;
	}
}

/** The definition with its name as typed. */
function readDefinition(values: Values, version: ApiVersion): Definition {
	if (isJsonMode(values)) {
		const options = {
			version,
			defaultUrl: values.options.optional(defaultUrl, webhookUrl),
			ignored: readIgnored(values),
			mayShorten: values.options.optional(shortenDescriptions, flag),
		};
		return values.read(definitionJson, (value) => definitionFromJson(jsonObject(value), options));
	}
	const name = values.read(fields.name, typedName);
	const type = values.read(fields.implementationType, oneOf(KINDS));
	const definition = {
		...readSettings(values.group(additionalFields), version),
		name,
		type,
		description: values.optional(fields.description, description),
		...readImplementation(values, type),
		inputSchema: type === 'workflow' ? undefined : inputForm.read(values),
		outputSchema: type === 'workflow' ? undefined : outputForm.read(values),
	};
	assertNoneDamaged(definition);
	assertSuitsKind(definition, type);
	return definition;
}

export interface DefinedTool {
	index: number;
	client: Client;
	tool: Reference;
	definition: Definition;
}

/**
 * The valid definitions among these items. Two names that are fixed into one fail both.
 * @param inSync Only Sync has a namespace, and deletes.
 */
export async function readDefinitions(
	run: Run,
	items: Item[] = run.items,
	inSync?: { namespace?: string },
): Promise<DefinedTool[]> {
	const read = await run.check(items, async ({ values, client }) => {
		const typed = readDefinition(values, client.version);
		if (typed.isDeleted && !inSync) {
			throw new Problem(
				`The row of ${quote(typed.name)} says Delete, which only Sync does`,
				'Use Sync, or filter such rows out',
			);
		}
		const givenName = inNamespace(inSync?.namespace, typed.name);
		const definition = { ...typed, name: readName(values, givenName, inSync?.namespace) };
		return {
			client,
			definition,
			givenName,
			tool: await toolNamed(definition.name, values, client),
		};
	});
	return withoutConflicts(run, read, ({ client, tool, givenName }) => ({
		key: addressKey(client, tool),
		label: quote(tool.ref),
		cause: "is what 'Fix Names' makes of several names",
		values: givenName,
		hint: 'Rename one of those tools',
	}));
}
