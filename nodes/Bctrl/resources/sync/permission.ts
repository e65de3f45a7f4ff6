// Whether a plan may be applied. Only the plan is judged, and never where its rows came from.
import { dedupe, type JsonValue } from 'n8n-workflow';

import { canonicalJson, hashOf } from '../../json';
import { listed, Problem, quote } from '../../problem';
import type { Run } from '../../run/operation';
import type { Progress } from '../../run/progress';
import { removedSoFar } from '../../run/removals';
import { refusalOfRetry, seenIn, type Seen } from '../deletion/deletions';
import { canBeMadeAgain } from '../tool/export';
import type { Tool } from '../tool/routes';
import type { SyncSettings } from './form';
import type { SetPlan, Step } from './plan';

export interface Verdict {
	planId: string;
	/** Why no set may be applied. */
	stale?: Problem;
	/** The sets whose tools without a row may go only by an approved plan, and why. */
	unapproved: Map<SetPlan, Problem>;
}

/** Also gives a refusal to each deletion that the first try did not plan. */
export function judge(run: Run, plans: SetPlan[], settings: SyncSettings): Verdict {
	const { record } = run;
	const { approvedPlan } = settings;
	const hasBegun = record.all().some(([, { hasEffect }]) => hasEffect);
	const { planId, hasNewStep } = identify(run, plans, settings, hasBegun);

	for (const { set, key, deletions } of plans) {
		const { notes }: Progress<{ seen: Seen }> = record.of(`plan ${key}`);
		// A retry of an execution that never got here may hold rows that are out of date.
		const seen = seenIn(set.client.isRetry && !approvedPlan ? [] : deletions.all);
		if (approvedPlan && !hasBegun) notes.seen = seen;
		notes.seen ??= approvedPlan ? {} : seen;
		for (const each of deletions.all)
			each.refusal = refusalOfRetry(notes.seen, each) ?? each.refusal;
	}
	if (!approvedPlan) return { planId, unapproved: pastAllowance(run, plans, settings) };
	const isStale = approvedPlan !== planId || hasNewStep;
	const refusal = stale(`The plan is no longer the approved one, ${quote(approvedPlan)}`);
	return { planId, stale: isStale ? refusal : undefined, unapproved: new Map() };
}

/** The ID is a hash of each write, with the state that it was decided on. A retry keeps its first try's. */
function identify(
	{ record }: Run,
	plans: SetPlan[],
	{ toolsInUse }: SyncSettings,
	hasBegun: boolean,
): { planId: string; hasNewStep: boolean } {
	const hash = ({ set, key }: SetPlan, ...facts: unknown[]) =>
		hashOf(canonicalJson([set.client.connection.baseUrl, key, ...facts] as JsonValue));
	const saves = plans.flatMap((plan) =>
		plan.saves
			.filter(({ decision }) => ['created', 'updated'].includes(decision.action))
			.map((step) => {
				const { existing, changes } = step.decision;
				const facts = existing
					? [existing.id, existing.currentRevisionId, changes]
					: step.wanted.settings;
				return { step, hash: hash(plan, step.name, facts) };
			}),
	);
	const deletions = plans.flatMap((plan) =>
		plan.deletions.all.map(({ tool, holders, successor }) => {
			const agents = holders.map(({ agent }) => agent.id).sort();
			const agentsGet = agents.length > 0 && (successor ?? toolsInUse);
			return hash(plan, tool.id, tool.currentRevisionId, agents, agentsGet);
		}),
	);
	const { notes }: Progress<{ planId: string; hashes: string[] }> = record.of('plan');
	if (!hasBegun) {
		notes.hashes = saves.map((each) => each.hash);
		notes.planId = `plan_${hashOf([...notes.hashes, ...deletions].sort())}`;
	}
	const first = new Set(notes.hashes);
	const hasNewStep = saves.some(
		(each) => !first.has(each.hash) && !record.of(each.step.key).hasEffect,
	);
	return { planId: String(notes.planId), hasNewStep };
}

/** Under an approval, a tool is written only while it is as the plan saw it. */
export const asPlanned =
	({ name, decision }: Step) =>
	({ currentRevisionId }: Tool): void => {
		if (currentRevisionId === decision.existing?.currentRevisionId) return;
		throw stale(`Someone has changed ${quote(name)} since the plan was approved`);
	};

const stale = (message: string): Problem =>
	new Problem(
		message,
		'The input, the tools or the settings have changed. Make a new dry run, and have that approved',
	);

const SAFE_WAYS =
	"If rows are missing by mistake, mend the input. To delete a tool, keep its row and put yes in a column Delete, or read a dry run and give its planId to the option 'Approved Plan ID'";

/** Counts what it allows, for the node's later runs. */
function pastAllowance(
	{ context }: Run,
	plans: SetPlan[],
	{ deleteMissing, maxDeletions }: SyncSettings,
): Map<SetPlan, Problem> {
	const removed = removedSoFar(context);
	const refusals = new Map<SetPlan, Problem>();
	function refuse(plan: SetPlan, tools: Tool[], cause: string, otherWay?: string): void {
		const message = `The input has no row for ${listed(tools.map(({ name }) => name))}. ${cause}`;
		refusals.set(plan, new Problem(message, SAFE_WAYS).with(otherWay));
	}

	// A set that is refused by itself uses up none of the others' allowance.
	const wanted: typeof removed = {};
	for (const plan of plans) {
		const { set, key, withoutRow, size } = plan;
		if (!deleteMissing || set.serves || withoutRow.length === 0) continue;
		const ids = dedupe([...(removed[key] ?? []), ...withoutRow.map(({ id }) => id)]);
		const forGood = withoutRow.filter((tool) => !canBeMadeAgain(tool, set.client.version));
		const sizeAtFirst = size + ids.length - withoutRow.length;
		if (forGood.length > 0) {
			refuse(
				plan,
				forGood,
				'Such a tool could not be made again, so it is not deleted for that alone',
			);
		} else if (2 * ids.length >= sizeAtFirst) {
			refuse(
				plan,
				withoutRow,
				`That would delete ${ids.length} of ${sizeAtFirst} tools, which is half or more`,
			);
		} else wanted[key] = ids;
	}

	const total = Object.values({ ...removed, ...wanted }).flat().length;
	const cause = `That makes ${total} to delete in this execution, and 'Max Deletions' allows ${maxDeletions}`;
	for (const plan of plans.filter(({ key }) => key in wanted)) {
		if (total <= maxDeletions) removed[plan.key] = wanted[plan.key];
		else
			refuse(plan, plan.withoutRow, cause, "To let tools go with neither, raise 'Max Deletions'");
	}
	return refusals;
}
