import { updateDisplayOptions, type INodeProperties } from 'n8n-workflow';

import { setting, target, toggle } from '../../../form/fields';
import { inputForm, outputForm } from '../../../form/schemaForm';
import { collection, type Field, type Values } from '../../../form/values';
import type { Client } from '../../../http/client';
import type { ApiVersion } from '../../../http/connection';
import { isObject } from '../../../json';
import { asObject, json } from '../../../parse/jsonText';
import { flag, oneOf, setOf, trimmed, type Parser } from '../../../parse/scalars';
import { labelled, Problem, quote } from '../../../problem';
import { withoutConflicts } from '../../../run/conflicts';
import type { Item, Run } from '../../../run/operation';
import { addressKey, type Reference } from '../../../run/reference';
import { secretField } from '../../secret/locator';
import { readToolSpace } from '../locator';
import { assertNoneDamaged, isBlankRow, plainKey } from './columns';
import * as fields from './fields';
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
	signingSecret,
	suggestName,
	toolName,
	typedName,
	webhookUrl,
	type Definition,
	type Kind,
} from './settings';

const forJson = { show: { '/definitionMode': ['json'] } };

const defaultUrl = setting('Default URL', 'defaultUrl', {
	displayOptions: forJson,
	placeholder: 'e.g. https://example.com/hooks/lookup',
	description: 'The webhook for a definition that names nothing to run, such as an MCP tool',
});

const baseUrl = target('Base URL', 'baseUrl', {
	placeholder: 'e.g. https://acme.example.com',
	description: "Goes in front of each webhook tool's URL that starts with a slash",
});

const defaultSecret: Field = {
	...secretField,
	displayName: 'Default Secret',
	name: 'defaultSecret',
	kind: 'target',
	description: 'The Signing Secret of each webhook tool that names none',
};

const fixNames = toggle(
	'Fix Names',
	'fixNames',
	'Whether to turn a name that BCTRL would refuse into one that it takes, such as getJiraIssue into get_jira_issue',
);

const ignoreFields = setting('Ignore Fields', 'ignoreFields', {
	displayOptions: forJson,
	placeholder: 'e.g. Owner, Notes',
	description: 'Keys or columns to leave out, separated by commas',
});

const shortenDescriptions = setting('Shorten Descriptions', 'shortenDescriptions', {
	type: 'boolean',
	default: false,
	displayOptions: forJson,
	description: "Whether to cut a description off at BCTRL's limit of 2,000 characters",
});

export const definitionOptions = [
	baseUrl,
	defaultSecret,
	defaultUrl,
	fixNames,
	ignoreFields,
	shortenDescriptions,
];

const keySet: Parser<Set<string>> = (value) => new Set(setOf(trimmed)(value).map(plainKey));

const readIgnored = (values: Values): Set<string> =>
	values.options.optional(ignoreFields, keySet) ?? new Set();

const baseOfUrls: Parser<string> = (value) => {
	const url = webhookUrl(value);
	if (!/[?#]/.test(url)) return url.replace(/\/+$/, '');
	throw new Problem('has a ? or a #, so no path can follow it', 'Remove that part');
};

/** The name to send, fixed if the user asks for that and it stays in the namespace. */
function readName(values: Values, given: string, namespace?: string): string {
	const mayFix = values.options.optional(fixNames, flag);
	return labelled('Name', () => {
		const fixed = suggestName(given);
		if (!fixed || !isUnder(namespace, fixed)) throw notAToolName(given);
		if (mayFix || fixed === given) return toolName(fixed);
		throw notAToolName(given, fixed).with("The option 'Fix Names' does that for you");
	});
}

const definitionMode = setting('Define Tool Using', 'definitionMode', {
	type: 'options',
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
});

const definitionJson = setting('Definition', 'definition', {
	type: 'json',
	required: true,
	hint: 'To take each input item as it is, use the expression {{ $json }}. Sync also takes a list.',
	description:
		"Fields that BCTRL owns, such as the ID, are dropped. 'Space' decides where it goes.",
});

const forKinds = (kinds: Kind[], ...shown: INodeProperties[]): INodeProperties[] =>
	updateDisplayOptions({ show: { '/implementationType': kinds } }, shown);

const additionalFields = collection('Additional Fields', 'additionalFields', 'Field', [
	fields.modes,
	fields.runtimeTypes,
	...forKinds(['webhook'], secretField),
	...forKinds(['webhook', 'code'], fields.timeoutMs),
]);

/**
 * The editor erases a value when no row has its name, so one of these has it wherever the field is
 * not shown. The agent variant has none, as its model would be asked for values that are not used.
 */
const noticesToKeep = ({ name, default: empty, displayOptions }: INodeProperties, text = '') =>
	Object.entries(displayOptions?.show ?? {}).map<INodeProperties>(([key, values], at, all) => ({
		displayName: text,
		name,
		type: 'notice',
		default: empty,
		typeOptions: text ? {} : { containerClass: 'el-col-0' },
		displayOptions: {
			show: Object.fromEntries(all.slice(0, at)),
			hide: { ...displayOptions?.hide, [key]: values, '@tool': [true] },
		},
	}));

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
].flatMap((field) => (field.name === 'source' ? field : [field, ...noticesToKeep(field)]));

const defining = { resource: ['tool'], operation: ['create', 'upsert', 'sync'] };
const forCode = { ...defining, definitionMode: ['form'], implementationType: ['code'] };

/** A typed Source may be the only copy, so every operation keeps it. The hidden row makes it '' if there is none. */
export const keptSource: INodeProperties[] = [
	{ displayName: 'Source', name: 'source', type: 'hidden', default: '' },
	...noticesToKeep(
		{ ...fields.source, displayOptions: { show: forCode, hide: { '/source': [''] } } },
		"A 'Source' is kept, but not sent. It shows when you define a tool of the type Code.",
	),
];

const isJsonMode = (values: Values) =>
	values.read(definitionMode, oneOf(['form', 'json'])) === 'json';

/** The field that tells one item's tool from another's. */
const identifyingField = (values: Values): Field =>
	isJsonMode(values) ? definitionJson : fields.name;

/** Whether every item defines the same tool. */
export const isTypedDefinition = (values: Values): boolean =>
	!values.isDynamic(identifyingField(values));

/** What an item gives Sync. One that cannot be read is left to fail later. */
export function shapeOf({ values, json: item }: Item): 'blank' | 'row' | 'list' {
	try {
		const given = values.optional({ ...identifyingField(values), kind: 'input' }, (value) => value);
		if (Array.isArray(given)) return 'list';
		const row = given === undefined ? item : given;
		return isObject(row) && isBlankRow(row, readIgnored(values)) ? 'blank' : 'row';
	} catch {
		return 'row';
	}
}

function definitionFromForm(values: Values, version: ApiVersion, base?: string): Definition {
	const name = values.read(fields.name, typedName);
	const type = values.read(fields.implementationType, oneOf(KINDS));
	const definition = {
		...readSettings(values.group(additionalFields), version),
		name,
		type,
		description: values.optional(fields.description, description),
		...readImplementation(values, type, base),
		inputSchema: type === 'workflow' ? undefined : inputForm.read(values),
		outputSchema: type === 'workflow' ? undefined : outputForm.read(values),
	};
	assertNoneDamaged(definition);
	assertSuitsKind(definition, type);
	return definition;
}

export interface DefinedTool {
	index: number;
	/** Its item gave a list of rows. */
	isInList: boolean;
	client: Client;
	tool: Reference;
	definition: Definition;
}

/** Only Sync has a namespace, takes a list, deletes and renames. */
type InSync = { namespace?: string };

/** The valid definitions among these items. Two names that are fixed into one fail both. */
export async function readDefinitions(
	run: Run,
	items: Item[] = run.items,
	inSync?: InSync,
): Promise<DefinedTool[]> {
	const read = await run.check(items, async (item) => {
		const { index, values, client } = item;
		const { isInList, rows } = readRows(item, inSync);
		const space = await readToolSpace(values, client);
		return {
			defined: rows.map((row) => {
				const tool = { space, ref: row.definition.name, isName: true };
				return { ...row, index, isInList, client, tool };
			}),
		};
	});
	const defined = read.flatMap((each) => each.defined);
	return withoutConflicts(run, defined, ({ client, tool, givenName }) => ({
		key: addressKey(client, tool),
		label: quote(tool.ref),
		cause: "is what 'Fix Names' makes of several names",
		values: givenName,
		hint: 'Rename one of those tools',
	}));
}

type Row = { definition: Definition; givenName: string };

function readRows({ values, client }: Item, inSync?: InSync): { rows: Row[]; isInList: boolean } {
	const { version } = client;
	const base = values.options.optional(baseUrl, baseOfUrls);
	const secret = values.options.optional(defaultSecret, signingSecret(version)) ?? undefined;
	const fullName = (typed: string) =>
		readName(values, inNamespace(inSync?.namespace, typed), inSync?.namespace);

	function completed(typed: Definition): Row {
		if (typed.isDeleted && !inSync) {
			throw new Problem(
				`The row of ${quote(typed.name)} says Delete, which only Sync does`,
				'Use Sync, or filter such rows out',
			);
		}
		const definition = { ...typed, name: fullName(typed.name) };
		const former =
			typed.renamedFrom && labelled('Renamed From', () => fullName(String(typed.renamedFrom)));
		definition.renamedFrom = former === definition.name ? undefined : former;
		if (former && !inSync)
			throw new Problem(
				"Only Sync takes 'Renamed From'",
				"Use Sync, or list that column in the option 'Ignore Fields'",
			);
		if (typed.type === 'webhook' && typed.authSecret === undefined) definition.authSecret = secret;
		return { definition, givenName: inNamespace(inSync?.namespace, typed.name) };
	}

	if (!isJsonMode(values)) {
		return { rows: [completed(definitionFromForm(values, version, base))], isInList: false };
	}
	const ignored = readIgnored(values);
	const options = {
		version,
		ignored,
		baseUrl: base,
		defaultUrl: values.options.optional(defaultUrl, webhookUrl),
		mayShorten: values.options.optional(shortenDescriptions, flag),
	};
	const given = values.read(definitionJson, json);
	const isInList = inSync !== undefined && Array.isArray(given);
	const rows = (isInList ? given : [given]).flatMap((entry, at) => {
		// As $('Tools').all() gives them.
		const row = isInList && isObject(entry) && isObject(entry.json) ? entry.json : entry;
		if (isInList && isObject(row) && isBlankRow(row, ignored)) return [];
		const read = (): Definition => definitionFromJson(asObject(row), options);
		return completed(labelled(isInList ? `Row ${at + 1}` : definitionJson.displayName, read));
	});
	return { rows, isInList };
}
