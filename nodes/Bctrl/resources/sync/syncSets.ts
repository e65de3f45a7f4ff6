import type { Client } from '../../http/client';
import { collect } from '../../http/pager';
import { byKey, groupBy } from '../../memo';
import { listed, Problem } from '../../problem';
import { showHint } from '../../run/execution';
import type { Job, Run } from '../../run/operation';
import { inOrder } from '../../run/order';
import { secretList } from '../secret/locator';
import { placeText } from '../space/locator';
import type { SyncSettings } from './form';
import { SetJobs, type DeletionNotes } from './jobs';
import { judge, type Verdict } from './permission';
import { planSpace, type RowSet, type SetPlan } from './plan';
import { namesIn, overviewOf } from './summary';

/** Plans all sets, and gives the jobs of those that may be applied. The items of any other fail. */
export async function syncSets(run: Run, sets: RowSet[], settings: SyncSettings): Promise<Job[]> {
	const spaces = groupBy(sets, ({ client, space }) => `${client.account}/${space}`);
	const planned: SetPlan[][] = [];
	await inOrder([...spaces.entries()], run.concurrency, async ([at, inSpace]) => {
		const items = inSpace.flatMap((set) => set.items);
		await run.attempt(
			items,
			async () => void (planned[at] = await planSpace(run, inSpace, settings)),
		);
	});
	const plans = planned.flat();
	const verdict = judge(run, plans, settings);
	const refusals = new Map(plans.map((plan) => [plan, refusalOf(plan, verdict)]));
	const [blocked, firstRefusal] = [...refusals].find(([, refusal]) => refusal) ?? [];
	const place = blocked && placeText(blocked.set.client, blocked.spaceName);
	await addHints(run, plans, settings, place ? firstRefusal?.at(place) : firstRefusal);

	const notes = run.record
		.all()
		.flatMap(([, progress]) => (progress.hasEffect ? (progress.notes as DeletionNotes) : []));
	const begun = byKey(notes, ({ set }) => set);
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

async function addHints(
	{ context, concurrency }: Run,
	plans: SetPlan[],
	{ dryRun, deleteMissing }: SyncSettings,
	refusal?: Problem,
): Promise<void> {
	if (dryRun) {
		context.addExecutionHints({ message: overviewOf(plans, !refusal), location: 'outputPane' });
		if (refusal) showHint(context, `A real run would be refused. ${refusal.fullText}`, 'warning');
		const unknown = new Set<string>();
		await inOrder(plans, concurrency, async (plan) => {
			for (const path of await unknownSecrets(plan)) unknown.add(path);
		});
		if (unknown.size > 0)
			showHint(context, `BCTRL has no secret to sign with at ${listed([...unknown])}`, 'warning');
	}
	if (deleteMissing && plans.some(({ set }) => set.mayLackRow)) {
		showHint(context, "No tool goes for lack of a row while a row's Space or Namespace is wrong");
	}
	const kept = namesIn(plans, ({ withoutRow }) => withoutRow.map(({ name }) => name));
	if (!deleteMissing && kept.length > 0) {
		showHint(context, `These tools have no row, and stay as they are: ${listed(kept)}`);
	}
}

/** Only for a hint: a later node may store them, and the key may not see them. */
async function unknownSecrets({ set: { client }, saves }: SetPlan): Promise<string[]> {
	const paths = saves
		.filter(({ decision }) => decision.action === 'created' || decision.changes.authSecret)
		.flatMap(({ wanted }) => /^secret:([^#@]+)/.exec(wanted.settings.authSecret ?? '')?.[1] ?? []);
	const known = paths.length > 0 && (await client.once(readSecretPaths).catch(() => undefined));
	return known ? paths.filter((path) => !known.has(path)) : [];
}

const readSecretPaths = async (client: Client): Promise<Set<string>> =>
	new Set((await collect(client, secretList({}))).map(({ path }) => path));
