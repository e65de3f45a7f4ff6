import type { INodeProperties } from 'n8n-workflow';

import type { Values } from '../../../form/values';
import { sameJson } from '../../../json';
import { flag, wholeNumber } from '../../../parse/scalars';
import { Problem } from '../../../problem';
import type { Item } from '../../../run/operation';
import { spaceField } from '../../space/locator';
import { baseNamespaceField, namespace } from '../definition/names';
import { readToolSpace } from '../locator';

const dryRun: INodeProperties = {
	displayName: 'Dry Run',
	name: 'dryRun',
	type: 'boolean',
	default: true,
	description: 'Whether to only show the plan, and write nothing',
};

const namespaceField: INodeProperties = {
	...baseNamespaceField,
	description:
		'Goes in front of each name that lacks it, with a dot. This Sync then touches only the tools under it.',
};

const deleteMissing: INodeProperties = {
	displayName: 'Delete Missing Tools',
	name: 'deleteMissing',
	type: 'boolean',
	default: false,
	description:
		'Whether to delete the tools under the namespace, or in the whole Space if there is none, that the input lacks. Built-in and served tools always stay.',
};

const maxDeletions: INodeProperties = {
	displayName: 'Max Deletions',
	name: 'maxDeletions',
	type: 'number',
	typeOptions: { minValue: 0 },
	default: 10,
	displayOptions: { show: { deleteMissing: [true] } },
	description: 'A plan with more deletions fails before anything is written',
};

export const syncFields = [dryRun, namespaceField, deleteMissing, maxDeletions];

export interface SyncSettings {
	space?: string;
	dryRun: boolean;
	namespace?: string;
	/** Undefined when nothing is to be deleted. */
	maxDeletions?: number;
}

const LABELS: Record<keyof SyncSettings, string> = {
	space: spaceField.displayName,
	dryRun: dryRun.displayName,
	namespace: namespaceField.displayName,
	maxDeletions: `${deleteMissing.displayName}' or '${maxDeletions.displayName}`,
};

const count = wholeNumber(0);

const read = async ({ values, client }: Item): Promise<SyncSettings> => ({
	dryRun: values.read(dryRun, flag),
	namespace: values.optional(namespaceField, namespace),
	maxDeletions: values.read(deleteMissing, flag) ? values.read(maxDeletions, count) : undefined,
	space: await readToolSpace(values, client),
});

/** Whether every run of the node owns the same tools. */
export const hasFixedScope = (values: Values): boolean =>
	![spaceField, namespaceField].some((field) => values.isDynamic(field));

/** The items of one credential are one set, so they must agree on what is done with it. */
export async function readSyncSettings(items: Item[]): Promise<SyncSettings> {
	const settings = await read(items[0]);
	const mayDiffer = [spaceField, ...syncFields].some((field) => items[0].values.isDynamic(field));
	for (const item of mayDiffer ? items : []) {
		const own = await read(item);
		const keys = Object.keys(LABELS) as Array<keyof SyncSettings>;
		const differing = keys.find((key) => !sameJson(own[key], settings[key]));
		if (!differing) continue;
		throw new Problem(
			`'${LABELS[differing]}' differs between items ${items[0].index} and ${item.index}`,
			'Sync takes the items of one account as one set. Use a Sync node, or a loop round, for each value',
		);
	}
	return settings;
}
