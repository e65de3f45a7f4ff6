import { dedupe } from 'n8n-workflow';
import type { IDataObject } from 'n8n-workflow';

import { adding, unlessMissing, type Problem } from '../../problem';
import type { Job, Run } from '../../run/operation';
import type { Output } from '../../run/output';
import type { Progress } from '../../run/progress';
import { report } from '../tool/output';
import type { Tool } from '../tool/types';
import { deleteTool, saveTool, type Decision } from '../tool/writer';
import { asPlanned, deletionKey } from './approval';
import type { SyncSettings } from './fields';
import type { PlannedTool, SpacePlan } from './plan';
import { summaryOf } from './summary';

export const NO_DELETIONS = 'No tool is deleted in a run in which an item fails';

export interface Applying extends SyncSettings {
	planId: string;
	/** In a dry run, why the real one would be refused as a whole. */
	blocked?: Problem;
}

/** What a retry needs to report a deletion, of which BCTRL has no trace. */
type DeletionNotes = { place: string; id: string; name: string; item: number; usedBy: string[] };

export function jobsOf({ record }: Run, plan: SpacePlan, how: Applying): Job[] {
	const { client, space, tools, deletions, clash } = plan;
	const place = `${client.connection.subaccountId}/${space}`;
	const begun = record
		.all()
		.filter(([, { hasEffect }]) => hasEffect)
		.map(([, { notes }]) => notes as DeletionNotes)
		.filter(
			(notes) => notes.place === place && !deletions.some(({ tool }) => tool.id === notes.id),
		);
	return [
		...tools.map((tool) => saveJob(plan, tool, how)),
		...begun.map((notes) => deleteJob(plan, notes, how)),
		...deletions.map(({ tool: { id, name }, item, usedBy, release, refusal }) =>
			deleteJob(
				plan,
				{ place, id, name, item, usedBy },
				{ ...how, blocked: how.blocked ?? refusal },
				release,
			),
		),
		// It runs last, so that the tools which an earlier run deleted are made again first.
		...(clash && !how.dryRun
			? [
					{
						client,
						items: [],
						key: 'delete',
						runsLast: true,
						run: async () => await Promise.reject(clash),
					},
				]
			: []),
	];
}

function output(
	{ space }: SpacePlan,
	{ planId, dryRun, blocked }: Applying,
	step: IDataObject,
	url?: string,
): Output {
	const { action, name, id, ...details } = step;
	const json = { action, name, ...(blocked && { blocked: blocked.fullText }), ...details };
	return {
		json: { ...json, summary: summaryOf(json, url), id, spaceId: space ?? null, planId, dryRun },
	};
}

function saveJob(plan: SpacePlan, planned: PlannedTool, how: Applying): Job {
	const { client } = plan;
	const { name, items, decision } = planned;
	const wanted = { ...planned.wanted, ...(how.approvedPlan && { vet: asPlanned(planned) }) };
	const outputOf = (done: Decision, tool?: Tool): Output =>
		output(
			plan,
			how,
			{ name, id: tool?.id ?? null, ...report(done, wanted.settings) },
			wanted.settings.url,
		);
	const job = { client, items, pairedWith: items[0] };
	if (how.dryRun) return { ...job, run: async () => outputOf(decision, decision.existing) };
	return {
		...job,
		sends: wanted,
		async run(progress) {
			const noDeletions = adding(how.maxDeletions !== undefined && NO_DELETIONS);
			const saved = await saveTool(client, wanted, progress).catch(noDeletions);
			return outputOf(saved, saved.tool);
		},
	};
}

function deleteJob(
	plan: SpacePlan,
	deletion: DeletionNotes,
	how: Applying,
	release = async (): Promise<void> => {},
): Job {
	const { client, space } = plan;
	const { id, name, item } = deletion;
	return {
		client,
		items: [],
		pairedWith: item,
		key: deletionKey(deletion),
		runsLast: true,
		async run(progress: Progress<DeletionNotes>) {
			// An earlier try may have taken it from some Agents.
			const usedBy = dedupe([...(progress.notes.usedBy ?? []), ...deletion.usedBy]);
			progress.notes = { ...deletion, usedBy };
			if (!how.dryRun) {
				await release()
					// If someone else has deleted it meanwhile, the Space matches all the same.
					.then(
						async () =>
							await deleteTool(client, { space, ref: id, isName: false }, progress).catch(
								unlessMissing,
							),
					)
					.catch(adding(`The tool "${name}" was not deleted`));
			}
			return output(plan, how, { action: 'deleted', name, id, changes: {}, usedBy });
		},
	};
}
