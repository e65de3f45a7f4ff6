import type { Client } from '../../../http/client';
import { remembered } from '../../../memo';
import { adding, Problem, unlessMissing } from '../../../problem';
import type { Item, Job, Operation, Run } from '../../../run/operation';
import type { Output } from '../../../run/output';
import type { Progress } from '../../../run/progress';
import { definesNothing, definitionFields } from '../definition/form';
import { definitionOptions } from '../definition/options';
import { report } from '../output';
import type { Tool } from '../types';
import { deleteTool, saveTool, type Decision } from '../writer';
import { readSyncSettings, syncFields, type SyncSettings } from './fields';
import { planSync, type Plan, type PlannedTool } from './plan';

const NO_DELETIONS = 'No tool is deleted in a run in which an item fails';

export const sync: Operation = {
	resource: 'tool',
	entry: {
		name: 'Sync',
		value: 'sync',
		action: 'Sync tools',
		description:
			'Make a Space match all input items, such as the rows of a sheet, with a plan first',
	},
	fields: [...syncFields, ...definitionFields],
	options: definitionOptions,
	async plan(run) {
		const items = run.items.filter((item) => !definesNothing(item));
		if (items.length === 0) {
			throw new Problem(
				'The input holds no tool definitions, so nothing was written or deleted',
				'Check the node that reads them',
			);
		}
		const sets = new Map<Client, Item[]>();
		for (const { client, item } of await run.check(items, (item) => ({
			client: item.client,
			item,
		}))) {
			remembered(sets, client, () => []).push(item);
		}
		return (
			await Promise.all([...sets.values()].map(async (set) => await jobsFor(run, set)))
		).flat();
	},
};

/** What a retry needs to report a deletion, of which BCTRL has no trace. */
type Deletion = { space: string; id: string; name: string };

async function jobsFor(run: Run, items: Item[]): Promise<Job[]> {
	const [{ client }] = items;
	const settings = await readSyncSettings(items);
	const plan = await planSync(run, items, settings);
	if (settings.dryRun) hintAtDryRun(run, plan);
	if (plan.hasInvalidItems && settings.maxDeletions !== undefined) {
		run.context.addExecutionHints({
			message: NO_DELETIONS,
			type: 'warning',
			location: 'outputPane',
		});
	}
	const begun = run.earlierJobs
		.filter(({ hasEffect }) => hasEffect)
		.map(({ notes }) => notes as Deletion)
		.filter(({ space }) => space === `${client.connection.subaccountId}/${settings.space}`);
	const deletions = new Map([...begun, ...plan.deletions].map(({ id, name }) => [id, name]));
	return [
		...plan.tools.map((tool) => saveJob(client, tool, settings)),
		...[...deletions].map(([id, name]) => deleteJob(client, { id, name }, settings)),
		...(plan.clash ? [failingJob(client, plan.clash)] : []),
	];
}

function saveJob(
	client: Client,
	planned: PlannedTool,
	{ dryRun, maxDeletions }: SyncSettings,
): Job {
	const { name, items, wanted, decision } = planned;
	const output = (done: Decision, tool?: Tool): Output => {
		const { action, ...rest } = report(done, wanted.settings);
		return { json: { action, name, id: tool?.id ?? null, ...rest, dryRun } };
	};
	if (dryRun) return { client, items, run: async () => output(decision, decision.existing) };
	return {
		client,
		items,
		wants: wanted,
		async run(progress) {
			const saved = await saveTool(client, wanted, progress).catch(
				adding(maxDeletions !== undefined && NO_DELETIONS),
			);
			return output(saved, saved.tool);
		},
	};
}

function deleteJob(
	client: Client,
	{ id, name }: Pick<Tool, 'id' | 'name'>,
	{ space, dryRun }: SyncSettings,
): Job {
	return {
		client,
		items: [],
		key: `delete ${name} (${id})`,
		runsLast: true,
		async run(progress: Progress<Deletion>) {
			progress.notes = { space: `${client.connection.subaccountId}/${space}`, id, name };
			if (!dryRun) {
				// If someone else has deleted it meanwhile, the Space matches all the same.
				await deleteTool(client, { space, ref: id, isName: false }, progress)
					.catch(unlessMissing)
					.catch(adding(`The tool "${name}" was not deleted`));
			}
			return { json: { action: 'deleted', name, id, changes: {}, dryRun } };
		},
	};
}

/** It runs last, so that the tools which an earlier run deleted are made again first. */
const failingJob = (client: Client, problem: Problem): Job => ({
	client,
	items: [],
	key: 'delete',
	runsLast: true,
	run: async () => await Promise.reject(problem),
});

function hintAtDryRun({ context }: Run, { tools, deletions }: Plan): void {
	const count = (action: Decision['action']): number =>
		tools.filter(({ decision }) => decision.action === action).length;
	context.addExecutionHints({
		message: `Dry run: nothing was written. The plan creates ${count('created')}, updates ${count('updated')} and deletes ${deletions.length}. To apply it, turn off 'Dry Run'.`,
		location: 'outputPane',
	});
}
