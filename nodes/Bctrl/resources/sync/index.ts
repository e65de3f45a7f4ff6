import type { IExecuteFunctions } from 'n8n-workflow';

import { Problem } from '../../problem';
import type { Operation, Resource } from '../../run/operation';
import { partOfSet, WHOLE_SET_ADVICE } from '../../run/wholeSet';
import { spaceField } from '../space/locator';
import { definesNothing } from '../tool/definition/form';
import { identify } from './approval';
import { namespaceField, readSyncSettings, syncFields, syncOptions } from './fields';
import { jobsOf, NO_DELETIONS } from './jobs';
import { planSync, type SpacePlan } from './plan';
import { readSets } from './sets';
import { overviewOf } from './summary';

const NOTHING_WRITTEN = 'This run wrote nothing';

const sync: Operation = {
	resource: 'tool',
	entry: {
		name: 'Sync',
		value: 'sync',
		action: 'Sync tools',
		description:
			'Make a Space match all input items, such as the rows of a sheet, with a plan first',
	},
	fields: syncFields,
	options: syncOptions,
	mayFollowDryRun: true,
	hints: [
		{
			when: '$parameter.deleteMissing && $parameter.namespace',
			message: `Tools under the namespace that the input lacks are deleted. ${WHOLE_SET_ADVICE}`,
		},
		{
			when: '$parameter.deleteMissing && !$parameter.namespace',
			message: `Without a Namespace, every tool of the Space that the input lacks is deleted. ${WHOLE_SET_ADVICE}`,
		},
	],
	async plan(run) {
		const { context } = run;
		const items = run.items.filter((item) => !definesNothing(item));
		if (items.length === 0) {
			throw new Problem(
				'The input holds no tool definitions, so nothing was written or deleted',
				'Check the node that reads them',
			);
		}
		const settings = readSyncSettings(items);
		const deletes = settings.maxDeletions !== undefined;
		const part = deletes ? partOfSet({ ...run, items }, [spaceField, namespaceField]) : undefined;
		if (part && !settings.dryRun) throw part.with(NOTHING_WRITTEN);

		const sets = await readSets(run, items);
		const { plans, hasInvalidItems } = await planSync(run, sets, items.length, settings);
		const { planId, stale } = identify(run, plans, settings);
		const refusals = plans.flatMap(({ deletions }) => deletions.map(({ refusal }) => refusal));
		const refusal = part ?? stale ?? refusals.find(Boolean);
		if (refusal && !settings.dryRun) throw refusal.with(NOTHING_WRITTEN);

		const clash = plans.find((plan) => plan.clash)?.clash;
		if (settings.dryRun) hintAtDryRun(context, plans, refusal ?? clash);
		if (deletes && hasInvalidItems) warn(context, NO_DELETIONS);
		const blocked = settings.dryRun ? (part ?? stale ?? clash) : undefined;
		return plans.flatMap((plan) => jobsOf(run, plan, { ...settings, planId, blocked }));
	},
};

function warn(context: IExecuteFunctions, text: string): void {
	// The editor renders a hint as HTML.
	const message = text.replaceAll('<', '&lt;');
	context.addExecutionHints({ message, type: 'warning', location: 'outputPane' });
}

function hintAtDryRun(context: IExecuteFunctions, plans: SpacePlan[], refusal?: Problem): void {
	const message = overviewOf(plans, !refusal).join('<br>');
	context.addExecutionHints({ message, location: 'outputPane' });
	if (refusal) warn(context, `A real run would be refused. ${refusal.fullText}`);
}

export const syncResource: Resource = { operations: [sync] };
