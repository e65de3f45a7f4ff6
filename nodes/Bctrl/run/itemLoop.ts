import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { isAgentVariant, itemValues } from '../form/nodeValues';
import { Client } from '../http/client';
import { requireDated } from '../http/versions';
import { Problem } from '../problem';
import { readConcurrency } from './concurrency';
import type { Job, Operation, Run } from './operation';
import { inOrder, orderKeys } from './order';
import { keyOf, Outcomes } from './outcomes';
import { hasEffect, RetryRecord, type Progress } from './retryRecord';
import { leaveRunning } from './waiting';

interface ReadyJob extends Job {
	progress: Progress;
	orderKey?: string;
}

/** Checks every item, then runs the jobs, and gives their outputs in input order. */
export async function runItems(
	context: IExecuteFunctions,
	operation: Operation,
): Promise<INodeExecutionData[]> {
	return await new ItemLoop(context, operation).run();
}

class ItemLoop {
	private readonly record: RetryRecord;
	private readonly outcomes: Outcomes;
	private readonly isForModel: boolean;
	private concurrency = 1;
	private jobs: ReadyJob[] = [];

	constructor(
		private readonly context: IExecuteFunctions,
		private readonly operation: Operation,
	) {
		this.isForModel = isAgentVariant(context.getNode());
		this.record = new RetryRecord(context, `${operation.resource}.${operation.entry.value}`);
		this.outcomes = new Outcomes(context, this.record, this.isForModel);
	}

	async run(): Promise<INodeExecutionData[]> {
		await this.planAndRunJobs().catch((error: unknown) => this.outcomes.failRest(error));
		const output = this.outcomes.toOutput();
		for (const job of this.jobs) if (this.outcomes.isFinished(job)) leaveRunning(job.progress);
		return output;
	}

	private async planAndRunJobs(): Promise<void> {
		const run = await this.openRun();
		this.jobs = await this.prepare(await this.operation.plan(run), run.client);
		const open = this.withoutOvertaken(this.jobs).filter((job) => !this.outcomes.isFinished(job));
		await this.runJobs(open.filter(({ runsLast }) => !runsLast));
		if (!this.outcomes.hasFailure) await this.runJobs(open.filter(({ runsLast }) => runsLast));
	}

	private async openRun(): Promise<Run> {
		const { context, operation, isForModel } = this;
		const valuesOf = itemValues(context);
		const items = context
			.getInputData()
			.map(({ json, binary }, index) => ({ index, json, binary, values: valuesOf(index) }));
		this.concurrency = readConcurrency(valuesOf(0), operation);
		const client = await Client.open(context);
		if (!operation.worksUnversioned) requireDated(client.version, `"${operation.entry.action}"`);

		const check: Run['check'] = async (entries, read) =>
			await this.mapValid(
				entries,
				({ index }) => [index],
				async (entry) => ({ ...(await read(entry)), index: entry.index }),
			);
		return { context, client, items, concurrency: this.concurrency, isForModel, check };
	}

	/** Gives each job its progress so far and its place in the order. */
	private async prepare(jobs: Job[], client: Client): Promise<ReadyJob[]> {
		const checkForEdits = this.record.editCheck(client.connection);
		const orderKeyOf = orderKeys(
			client,
			jobs.flatMap(({ changes }) => changes ?? []),
		);
		return await this.mapValid(
			jobs,
			({ items }) => items,
			async (job) => {
				const progress = this.record.of(keyOf(job));
				if (job.wants !== undefined) checkForEdits(progress, job.wants);
				await job.precheck?.(progress);
				return { ...job, progress, orderKey: job.changes && (await orderKeyOf(job.changes)) };
			},
		);
	}

	/** A job is not retried once a later one has changed the same thing, which it would undo. */
	private withoutOvertaken(jobs: ReadyJob[]): ReadyJob[] {
		const changedLater = new Set<string | undefined>();
		const kept = jobs.toReversed().filter(({ items, orderKey, progress }) => {
			const isOvertaken = changedLater.has(orderKey) && !progress.isDone;
			if (isOvertaken) this.outcomes.fail(items, overtaken());
			if (orderKey && hasEffect(progress)) changedLater.add(orderKey);
			return !isOvertaken;
		});
		return kept.reverse();
	}

	private async runJobs(jobs: ReadyJob[]): Promise<void> {
		const work = async (job: ReadyJob): Promise<void> =>
			await this.attempt(job.items, async () => {
				this.outcomes.finish(job, [await job.run(job.progress)].flat());
				job.progress.isDone = true;
			});
		await inOrder(jobs, this.concurrency, work, ({ orderKey }) => orderKey);
	}

	private async mapValid<Entry, Result>(
		entries: Entry[],
		itemsOf: (entry: Entry) => number[],
		map: (entry: Entry) => Promise<Result>,
	): Promise<Result[]> {
		const results: Result[] = [];
		await inOrder([...entries.entries()], this.concurrency, async ([position, entry]) => {
			await this.attempt(itemsOf(entry), async () => {
				results[position] = await map(entry);
			});
		});
		return results.filter(Boolean);
	}

	/** Does a piece of some items' work, unless the run is ending. */
	private async attempt(items: number[], work: () => Promise<void>): Promise<void> {
		if (!this.outcomes.goesOn) return;
		await work().catch((error: unknown) => this.outcomes.fail(items, error));
	}
}

const overtaken = (): Problem =>
	new Problem(
		'This item failed on an earlier try, and a later item has since changed the same thing',
		'Retrying it would undo the later one. To apply it anyway, start a new execution',
	);
