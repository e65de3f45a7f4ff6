import { updateDisplayOptions, type INodeProperties } from 'n8n-workflow';

import { searchSubaccounts, subaccountField } from './form/picker';
import { optionsField } from './form/values';
import { agentResource } from './resources/agent';
import { browserResource } from './resources/browser';
import { deletionResource } from './resources/deletion';
import { fileResource } from './resources/file';
import { secretResource } from './resources/secret';
import { spaceResource } from './resources/space';
import { spaceField } from './resources/space/locator';
import { subaccountResource } from './resources/subaccount';
import { syncResource } from './resources/sync';
import { taskResource } from './resources/task';
import { toolResource } from './resources/tool';
import { keptSource } from './resources/tool/definition/form';
import { toolCallResource } from './resources/toolCall';
import { AGENT_VERSION, FIRST_VERSION, NEWEST_VERSION } from './run/nodeVersions';
import { concurrencyField, type Operation, type Resource } from './run/operation';
import { simplifyField } from './run/output';

/** Makes both dropdowns, the forms and the pickers, and decides what runs. */
const resources: Resource[] = [
	agentResource,
	browserResource,
	deletionResource,
	fileResource,
	secretResource,
	spaceResource,
	subaccountResource,
	syncResource,
	taskResource,
	toolResource,
	toolCallResource,
];

const byName = (a: { name: string }, b: { name: string }): number => a.name.localeCompare(b.name);

const entries = resources.flatMap(({ entry }) => entry ?? []).sort(byName);

export const operations: Operation[] = resources
	.flatMap(({ operations, mayFollowDryRun }) =>
		operations.map((each) => ({ mayFollowDryRun, ...each })),
	)
	.sort((a, b) => byName(a.entry, b.entry));

const operationsOf = (resource: string): Operation[] =>
	operations.filter((each) => each.resource === resource);

const withheld = (all: Operation[]) =>
	all.every(({ isWithheldFromModel }) => isWithheldFromModel) && {
		displayOptions: { hide: { '@tool': [true] } },
	};

const resourceDropdown: INodeProperties = {
	displayName: 'Resource',
	name: 'resource',
	type: 'options',
	noDataExpression: true,
	options: entries.map(({ name, value }) => ({ name, value, ...withheld(operationsOf(value)) })),
	default: 'tool',
};

const operationDropdowns = entries.flatMap(({ value, defaultOperation, defaultForAgent }) => {
	const dropdown = (opensOn: string, versions?: number[]): INodeProperties => ({
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		displayOptions: { show: { resource: [value], ...(versions && { '@version': versions }) } },
		options: operationsOf(value).map((each) => ({ ...each.entry, ...withheld([each]) })),
		default: `${opensOn}`,
	});
	return defaultForAgent
		? [
				dropdown(defaultOperation, [FIRST_VERSION, NEWEST_VERSION]),
				dropdown(defaultForAgent, [AGENT_VERSION]),
			]
		: [dropdown(defaultOperation)];
});

const simplifyOption = { ...simplifyField, noDataExpression: true };

/** Their outputs are short or rows, or have a Simplify of their own. */
const WITHOUT_SIMPLIFY = /^(secret\.|tool\.(get|sync|export))|\.(delete|archive)$/;

function form(operation: Operation): INodeProperties[] {
	const { resource, entry, fields, options = [] } = operation;
	const allOptions = [
		...options,
		concurrencyField(operation),
		...(WITHOUT_SIMPLIFY.test(`${resource}.${entry.value}`) ? [] : [simplifyOption]),
		...(resource === 'subaccount' ? [] : [subaccountField]),
	].sort((a, b) => a.displayName.localeCompare(b.displayName));
	return updateDisplayOptions({ show: { resource: [resource], operation: [entry.value] } }, [
		...fields,
		{ ...optionsField, options: allOptions },
	]);
}

const outsideSpaces = entries.flatMap(({ value, isOutsideSpaces }) =>
	isOutsideSpaces ? value : [],
);

export const properties: INodeProperties[] = [
	resourceDropdown,
	...operationDropdowns,
	{ ...spaceField, displayOptions: { hide: { resource: outsideSpaces } } },
	...keptSource,
	...operations.flatMap(form),
	// Hidden fields come first: the editor resolves no expression after a locator's that lacks its data.
].sort((a, b) => Number(b.type === 'hidden') - Number(a.type === 'hidden'));

type Methods = Required<NonNullable<Resource['methods']>>;

const allMethods = <Group extends keyof Methods>(group: Group): Methods[Group] =>
	Object.assign({}, ...resources.map(({ methods }) => methods?.[group])) as Methods[Group];

export const methods: Methods = {
	listSearch: { ...allMethods('listSearch'), searchSubaccounts },
	loadOptions: allMethods('loadOptions'),
	resourceMapping: allMethods('resourceMapping'),
};
