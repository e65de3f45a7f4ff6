import { dedupe, type IDataObject } from 'n8n-workflow';

import { adding, Problem, unlessMissing } from '../../problem';
import type { Job, Run } from '../../run/operation';
import type { Output } from '../../run/output';
import type { Progress } from '../../run/progress';
import { usedBy, type Deletion } from '../deletion/deletions';
import { placeText } from '../space/locator';
import { rowOf } from '../tool/export';
import { report } from '../tool/output';
import { withoutToken, type Tool } from '../tool/routes';
import { deleteTool, saveTool, type Decision } from '../tool/writer';
import type { SyncSettings } from './form';
import { asPlanned, type Verdict } from './permission';
import type { Removal, SetPlan, Step } from './plan';
import { noteDeleted, noteWritten } from './sources';
import { summaryOf } from './summary';

/** What a retry needs to report a deletion, of which BCTRL has no trace. */
export interface DeletionNotes {
	set: string;
	id: string;
	name: string;
	usedBy: string[];
	renamedTo?: string;
}

/** The jobs that apply one set's plan or, in a dry run, only report it. */
export class SetJobs {
	private failedItem?: number;

	constructor(
		private readonly run: Run,
		private readonly plan: SetPlan,
		private readonly how: SyncSettings & Verdict,
	) {}

	/** @param begun The deletions that an earlier try has made, or may have. */
	all(begun: DeletionNotes[]): Job[] {
		const { saves, settled, deletions } = this.plan;
		const planned = new Set(deletions.all.map(({ tool }) => tool.id));
		const earlier = begun.filter(({ id }) => !planned.has(id));
		const rows = new Map(settled.map((row) => [row.name, row]));
		const earlierNames = new Set(earlier.map(({ name }) => name));
		return [
			...saves.map((step) => this.save(step)),
			...settled.filter(({ name }) => !earlierNames.has(name)).map((step) => this.skip(step)),
			...earlier.map((notes) => this.delete(notes, rows.get(notes.name))),
			...deletions.all.map((each) => {
				const { id, name } = each.tool;
				const notes = {
					set: this.plan.key,
					id,
					name,
					usedBy: usedBy(each),
					renamedTo: each.successor,
				};
				return this.delete(notes, each.row, each);
			}),
		];
	}

	private jobOf(step: Step): Omit<Job, 'run'> {
		const { items, key } = step;
		return { client: this.plan.set.client, items, pairedWith: items[0], key };
	}

	private save(step: Step): Job {
		const { name, decision } = step;
		const wanted = { ...step.wanted, ...(this.how.approvedPlan && { vet: asPlanned(step) }) };
		const outputOf = (done: Decision, tool?: Tool): Output =>
			this.output({ name, id: tool?.id ?? null, ...report(done, wanted.settings) }, step);
		const job = this.jobOf(step);
		if (this.how.dryRun) return { ...job, run: async () => outputOf(decision, decision.existing) };
		return {
			...job,
			sends: wanted,
			run: async (progress) => {
				const wasSentBefore = progress.hasEffect;
				const saved = await saveTool(job.client, wanted, progress).catch(
					adding(`It concerns the tool "${name}"`),
				);
				// After an earlier try, the tool is read again, and may be someone else's version by then.
				const { source } = wanted.settings;
				if (source && !wasSentBefore) noteWritten(this.run.context, saved.tool, source);
				return outputOf(saved, saved.tool);
			},
		};
	}

	private skip(step: Step): Job {
		const json = { action: 'unchanged', name: step.name, id: null, changes: {} };
		return { ...this.jobOf(step), run: async () => this.output(json, step) };
	}

	/** @param deletion Undefined if an earlier try has deleted the tool. */
	private delete(notes: DeletionNotes, step?: Step, deletion?: Deletion & Removal): Job {
		const { set, deletions } = this.plan;
		const { client, space } = set;
		const { id, name, renamedTo } = notes;
		const row = deletion ? rowOf(withoutToken(deletion.tool), client.version) : null;

		const remove = async (progress: Progress): Promise<void> => {
			if (deletion) this.assertNoItemFailed();
			if (this.how.dryRun) return;
			if (deletion) await deletions.clearWayFor(deletion, true);
			if (row && !step && !set.serves && !this.how.approvedPlan) {
				progress.memory.ifNoOutput = `If ${name} is gone, this row makes it again: ${JSON.stringify(row)}`;
			}
			// If someone else has deleted it meanwhile, the Space matches all the same.
			await deleteTool(client, { space, ref: id, isName: false }, progress).catch(unlessMissing);
			noteDeleted(this.run.context, notes);
		};
		return {
			client,
			items: step?.items ?? (set.items.length === 1 ? set.items : []),
			pairedWith: (step ?? set).items[0],
			key: `delete ${name} (${id})`,
			runsLast: true,
			run: async (progress: Progress<DeletionNotes>) => {
				// An earlier try may have taken it from some Agents.
				const agents = dedupe([...(progress.notes.usedBy ?? []), ...notes.usedBy]);
				progress.notes = { ...notes, usedBy: agents };
				await remove(progress).catch(adding(`"${name}" was not deleted`));
				const json = { action: 'deleted', name, id, changes: {}, usedBy: agents, row };
				return this.output({ ...json, ...(renamedTo && { renamedTo }) }, step, deletion);
			},
		};
	}

	/** Looks once, when all writes have ended, so that one failed deletion holds up no other. */
	private assertNoItemFailed(): void {
		this.failedItem ??= this.plan.set.items.find(this.run.hasFailed) ?? -1;
		if (this.failedItem < 0) return;
		throw new Problem(
			`No tool of this Space and Namespace is deleted, as item ${this.failedItem} failed`,
			'Fix that item, and run this again',
		);
	}

	private output(json: IDataObject, step?: Step, deletion?: Deletion & Removal): Output {
		const { planId, dryRun, stale, unapproved } = this.how;
		const { set, spaceName } = this.plan;
		const { action, name, id, ...details } = json;
		const refusal = stale ?? deletion?.refusal;
		const blocked = refusal ?? (deletion && !step ? unapproved.get(this.plan) : undefined);
		return {
			json: {
				action,
				name,
				...(blocked && { blocked: blocked.fullText }),
				...details,
				// What only lacks an approval is no obstacle for the person who is asked for it.
				summary: summaryOf(json, placeText(set.client, spaceName), step?.wanted.settings, refusal),
				id,
				spaceId: set.space ?? null,
				spaceName: spaceName ?? null,
				planId,
				dryRun,
			},
		};
	}
}
