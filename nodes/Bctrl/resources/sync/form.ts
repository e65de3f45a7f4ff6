import { updateDisplayOptions, type INodeProperties } from 'n8n-workflow';

import { setting, toggle } from '../../form/fields';
import { isAgentVariant, type Field } from '../../form/values';
import { flag, trimmed, wholeNumber } from '../../parse/scalars';
import { Problem } from '../../problem';
import { AGENT_VERSION, FIRST_VERSION, NEWEST_VERSION } from '../../run/nodeVersions';
import type { Item } from '../../run/operation';
import { dryRunField as dryRun } from '../agent/promotion';
import { inUseOptions, readInUse, type InUse } from '../deletion/deletions';
import { definitionFields, definitionOptions } from '../tool/definition/form';
import { baseNamespaceField } from '../tool/definition/settings';

export const namespaceField: Field = {
	...baseNamespaceField,
	description:
		'Goes in front of each name that lacks it, with a dot. This Sync then touches only the tools under it.',
};

const deleteMissing = toggle(
	'Delete Missing Tools',
	'deleteMissing',
	'Whether to delete the tools that have no row: under the namespace, or else in the whole Space',
);

const maxDeletions = setting('Max Deletions', 'maxDeletions', {
	type: 'number',
	typeOptions: { minValue: 0 },
	default: 0,
	displayOptions: { show: { deleteMissing: [true] } },
	hint: 'How many may go in one execution without an approved plan',
	description:
		'Without an approved plan, no code or workflow tool goes for lack of a row, and never half of the tools',
});

const approvedPlan = setting('Approved Plan ID', 'approvedPlan', {
	placeholder: 'e.g. plan_3fQ…',
	description: "The 'planId' of a dry run. Nothing is written unless the plan is still that one.",
});

/** A new Sync takes each item as a table row. */
const NEWEST_DEFAULTS: Record<string, string> = {
	definitionMode: 'json',
	definition: '={{ $json }}',
};

const inVersions = (versions: number[], field: INodeProperties): INodeProperties[] =>
	updateDisplayOptions({ show: { '@version': versions } }, [field]);

export const syncFields = [
	dryRun,
	namespaceField,
	deleteMissing,
	maxDeletions,
	...definitionFields.flatMap((field) =>
		field.name in NEWEST_DEFAULTS
			? [
					...inVersions([FIRST_VERSION, AGENT_VERSION], field),
					...inVersions([NEWEST_VERSION], { ...field, default: NEWEST_DEFAULTS[field.name] }),
				]
			: field,
	),
];

export const syncOptions = [...definitionOptions, approvedPlan, ...inUseOptions];

export interface SyncSettings extends InUse {
	dryRun: boolean;
	deleteMissing: boolean;
	maxDeletions: number;
	approvedPlan?: string;
}

const count = wholeNumber(0);

function read(item: Item): SyncSettings {
	const { values, context } = item;
	// An approval that is missing must not pass for none being needed.
	const needsApproval = values.options.written(approvedPlan) !== undefined;
	if (needsApproval && isAgentVariant(context.getNode())) {
		throw new Problem(
			'An AI agent cannot approve a plan',
			`The workflow's owner must remove the option '${approvedPlan.displayName}'`,
		);
	}
	return {
		dryRun: values.read(dryRun, flag),
		deleteMissing: values.read(deleteMissing, flag),
		maxDeletions: values.optional(maxDeletions, count) ?? 0,
		approvedPlan: needsApproval ? values.options.read(approvedPlan, trimmed) : undefined,
		...readInUse(item),
	};
}

/** The items make one plan, so they must agree on what is done with it. */
export function readSyncSettings([first, ...others]: Item[]): SyncSettings {
	const settings = read(first);
	const mayDiffer = [dryRun, deleteMissing, maxDeletions].filter((each) =>
		first.values.isDynamic(each),
	);
	mayDiffer.push(
		...[approvedPlan, ...inUseOptions].filter((each) => first.values.options.isDynamic(each)),
	);
	for (const item of mayDiffer.length > 0 ? others : []) {
		const own = read(item);
		const differing = mayDiffer.find(
			({ name }) => own[name as keyof SyncSettings] !== settings[name as keyof SyncSettings],
		);
		if (!differing) continue;
		throw new Problem(
			`'${differing.displayName}' differs between items ${first.index} and ${item.index}`,
			'All items make one plan. Give them the same value, or use a Sync node for each',
		);
	}
	return settings;
}
