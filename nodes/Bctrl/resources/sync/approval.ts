import type { JsonValue } from 'n8n-workflow';

import { canonicalJson, hashOf } from '../../json';
import { quote } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Run } from '../../run/operation';
import type { Progress } from '../../run/progress';
import type { SyncSettings } from './fields';
import type { PlannedTool, SpacePlan } from './plan';

/** One write of a plan. Its hash holds what is wanted and the state that it was decided on. */
interface Step {
	jobKey: string;
	hash: string;
}

export const deletionKey = ({ id, name }: { id: string; name: string }): string =>
	`delete ${name} (${id})`;

const writes = ({ decision }: PlannedTool): boolean =>
	['created', 'updated'].includes(decision.action);

function stepsOf(
	{ client, space, tools, deletions }: SpacePlan,
	{ toolsInUse }: SyncSettings,
): Step[] {
	const { baseUrl, subaccountId } = client.connection;
	const hash = (...facts: unknown[]): string =>
		hashOf(canonicalJson([baseUrl, subaccountId, space, ...facts] as JsonValue));
	return [
		...tools.filter(writes).map(({ name, items, wanted, decision: { existing, changes } }) => ({
			jobKey: `${items[0]}`,
			hash: hash(
				name,
				existing ? [existing.id, existing.currentRevisionId, changes] : wanted.settings,
			),
		})),
		...deletions.map(({ tool, usedBy }) => ({
			jobKey: deletionKey(tool),
			hash: hash(tool.id, tool.currentRevisionId, usedBy, usedBy.length > 0 && toolsInUse),
		})),
	];
}

/**
 * The plan's ID, and why it may not be applied if it is not the approved one.
 * A retry keeps the ID of its first try, and goes on with the steps that were approved then.
 */
export function identify(
	{ record }: Run,
	plans: SpacePlan[],
	settings: SyncSettings,
): { planId: string; stale?: Problem } {
	const steps = plans.flatMap((plan) => stepsOf(plan, settings));
	const hashes = steps.map(({ hash }) => hash).sort();
	const { notes }: Progress<{ planId: string; hashes: string[] }> = record.of('plan');
	const hasBegun = record.all().some(([, { hasEffect }]) => hasEffect);
	if (!hasBegun) Object.assign(notes, { planId: `plan_${hashOf(hashes)}`, hashes });

	const planId = String(notes.planId);
	const first = new Set(notes.hashes);
	const isKnown = ({ jobKey, hash }: Step): boolean =>
		first.has(hash) || record.of(jobKey).hasEffect;
	const { approvedPlan } = settings;
	if (!approvedPlan || (approvedPlan === planId && steps.every(isKnown))) return { planId };
	return { planId, stale: stale(`The plan is no longer the approved one, ${quote(approvedPlan)}`) };
}

/** Under an approval, a tool is written only while it is as the plan saw it. */
export const asPlanned =
	({ name, decision }: PlannedTool) =>
	({ currentRevisionId }: { currentRevisionId?: string | null }): void => {
		if (currentRevisionId === decision.existing?.currentRevisionId) return;
		throw stale(`Someone has changed ${quote(name)} since the plan was approved`);
	};

const stale = (message: string): Problem =>
	new Problem(
		message,
		'The input, the tools in BCTRL or the settings differ from those of the dry run. Make a new dry run, and have that approved',
	);
