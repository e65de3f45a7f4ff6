import type { IExecuteFunctions } from 'n8n-workflow';

import { groupBy } from '../../memo';
import { listed, Problem } from '../../problem';
import type { Job, Run } from '../../run/operation';
import { inOrder } from '../../run/order';
import type { SyncSettings } from './form';
import { SetJobs, type DeletionNotes } from './jobs';
import { judge, type Verdict } from './permission';
import { planSpace, type RowSet, type SetPlan } from './plan';
import { overviewOf } from './summary';

/** Plans all sets, and gives the jobs of those that may be applied. The items of any other fail. */
export async function syncSets(run: Run, sets: RowSet[], settings: SyncSettings): Promise<Job[]> {
	const spaces = groupBy(sets, ({ client, space }) => `${client.account}/${space}`);
	const planned: SetPlan[][] = [];
	await inOrder([...spaces.entries()], run.items[0].concurrency, async ([at, inSpace]) => {
		const items = inSpace.flatMap((set) => set.items);
		await run.attempt(
			items,
			async () => void (planned[at] = await planSpace(run, inSpace, settings)),
		);
	});
	const plans = planned.flat();
	const verdict = judge(run, plans, settings);
	const refusals = new Map(plans.map((plan) => [plan, refusalOf(plan, verdict)]));
	addHints(run.context, plans, settings, [...refusals.values()].find(Boolean));

	const notes = run.record
		.all()
		.flatMap(([, progress]) => (progress.hasEffect ? (progress.notes as DeletionNotes) : []));
	const begun = new Map(groupBy(notes, ({ set }) => set).map((group) => [group[0].set, group]));
	return plans.flatMap((plan) => {
		const refusal = refusals.get(plan);
		if (!refusal || settings.dryRun) {
			return new SetJobs(run, plan, { ...settings, ...verdict }).all(begun.get(plan.key) ?? []);
		}
		run.fail(plan.set.items, refusal.with('This run wrote nothing there'));
		return [];
	});
}

const refusalOf = (plan: SetPlan, { stale, unapproved }: Verdict): Problem | undefined =>
	stale ?? unapproved.get(plan) ?? plan.deletions.all.find(({ refusal }) => refusal)?.refusal;

function addHints(
	context: IExecuteFunctions,
	plans: SetPlan[],
	{ dryRun, deleteMissing }: SyncSettings,
	refusal?: Problem,
): void {
	// The editor renders a hint as HTML.
	const hint = (text: string, type?: 'warning'): void =>
		context.addExecutionHints({
			message: text.replaceAll('<', '&lt;'),
			type,
			location: 'outputPane',
		});
	if (dryRun) {
		context.addExecutionHints({ message: overviewOf(plans, !refusal), location: 'outputPane' });
		if (refusal) hint(`A real run would be refused. ${refusal.fullText}`, 'warning');
	}
	const kept = new Set(plans.flatMap(({ withoutRow }) => withoutRow.map(({ name }) => name)));
	if (!deleteMissing && kept.size > 0) {
		hint(`These tools have no row, and stay as they are: ${listed([...kept].sort())}`);
	}
}
