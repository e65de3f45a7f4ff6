import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { isAgentVariant, itemValues } from '../form/values';
import type { Client } from '../http/client';
import { hashOf } from '../json';
import { oncePerObject } from '../memo';
import { flag } from '../parse/scalars';
import { Problem } from '../problem';
import { assertAgentTellsItem } from './aiAgent';
import { itemClients } from './clients';
import { assertNoDryRunBefore } from './dryRun';
import { readConcurrency, type Item, type Job, type Operation, type Run } from './operation';
import { inOrder, TimeSlices } from './order';
import { Outcomes } from './outcomes';
import { forModel, forWorkflow, simplifyField, underSimplify, type Output } from './output';
import { RetryRecord, type Owner, type Progress } from './progress';

interface ReadyJob extends Job {
	progress: Progress;
	orderKey?: string;
}

/** Checks every item, then runs the jobs, and gives their outputs in input order. */
export class ItemLoop {
	private readonly record: RetryRecord;
	private readonly outcomes: Outcomes;
	private readonly isForModel: boolean;
	private readonly slices = new TimeSlices();
	private items: Item[] = [];
	private concurrency = 1;
	private isSimple?: boolean;

	constructor(
		private readonly context: IExecuteFunctions,
		private readonly operation: Operation,
		/** Says which customer an item is for, if its form names one. */
		private readonly placeOf: (item: Item) => Promise<string | undefined>,
	) {
		this.isForModel = isAgentVariant(context.getNode());
		this.record = RetryRecord.open(context, `${operation.resource}.${operation.entry.value}`);
		// A model is told the whole of a returned error, but little or nothing of a thrown one.
		const stopsOnError = !context.continueOnFail() && !this.isForModel;
		this.outcomes = new Outcomes(context, this.record, stopsOnError);
	}

	async run(): Promise<INodeExecutionData[]> {
		await this.planAndRunJobs().catch((error: unknown) => this.outcomes.failRest(error));
		await this.outcomes.locateFailures(async (index) => this.placeOf(this.items[index]));
		return this.outcomes.conclude();
	}

	private async planAndRunJobs(): Promise<void> {
		const jobs = await this.prepare(await this.operation.plan(await this.openRun()));
		const open = this.withoutOvertaken(jobs).filter(({ progress }) => !progress.memory.finished);
		await this.runJobs(open.filter(({ runsLast }) => !runsLast));
		await this.runJobs(open.filter(({ runsLast }) => runsLast));
	}

	private async openRun(): Promise<Run> {
		const { context } = this;
		if (this.isForModel && this.operation.isWithheldFromModel) {
			throw new Problem('An AI agent may not run this operation', 'Use the BCTRL Tool node for it');
		}
		if (!this.operation.mayFollowDryRun) assertNoDryRunBefore(context);
		assertAgentTellsItem(context);
		const input = context.getInputData();
		const valuesOf = itemValues(context);
		this.concurrency = readConcurrency(valuesOf(0), this.operation);
		this.isSimple = valuesOf(0).options.optional(simplifyField, flag);
		const clientOf = await itemClients(context, input.length, valuesOf);
		this.items = input.map(({ json, binary }, index): Item => ({
			index,
			json,
			binary,
			values: valuesOf(index),
			context,
			get client() {
				return clientOf(index);
			},
		}));
		return {
			context,
			items: this.items,
			concurrency: this.concurrency,
			record: this.record,
			check: (entries, read) =>
				this.mapValid(
					entries,
					({ index }) => ({ items: [index] }),
					async (entry) => ({ ...(await read(entry)), index: entry.index }),
				),
			attempt: (indexes, work) => this.attempt({ items: indexes }, work),
			fail: (indexes, problem) => this.outcomes.fail({ items: indexes }, problem),
			hasFailed: (index) => this.outcomes.hasFailed(index),
		};
	}

	/** Gives each job its progress so far and its place in the order. */
	private async prepare(jobs: Job[]): Promise<ReadyJob[]> {
		const { parameters, credentials } = this.context.getNode();
		const accountOf = ({ connection }: Client): unknown[] => [
			connection.baseUrl,
			connection.subaccountId,
			credentials?.bctrlApi?.id,
		];
		const form = hashOf(parameters);
		const formHash = oncePerObject((client: Client) => hashOf([accountOf(client), form]));
		return this.mapValid(
			jobs,
			(job) => job,
			async (job) => {
				const { client, changes, sends } = job;
				const progress = this.record.of(job.key ?? `${job.items[0]}`);
				progress.memory.owner = { key: job.key, items: job.items, pairedWith: job.pairedWith };
				if (sends !== undefined) {
					assertNotEdited(progress, formHash(client), hashOf([accountOf(client), sends]));
				}
				await job.precheck?.(progress);
				return {
					...job,
					progress,
					orderKey: typeof changes === 'string' ? changes : await changes?.(),
				};
			},
		);
	}

	/** A job is not retried once a later one has changed the same thing, which it would undo. */
	private withoutOvertaken(jobs: ReadyJob[]): ReadyJob[] {
		const changedLater = new Set<string | undefined>();
		const kept = jobs.toReversed().filter(({ items, orderKey, progress }) => {
			const isOvertaken = changedLater.has(orderKey) && !progress.isDone;
			if (isOvertaken) this.outcomes.fail({ items }, overtaken());
			if (orderKey && progress.hasEffect) changedLater.add(orderKey);
			return !isOvertaken;
		});
		return kept.reverse();
	}

	private async runJobs(jobs: ReadyJob[]): Promise<void> {
		const work = ({ progress, run, ...owner }: ReadyJob) =>
			this.attempt(owner, async () => {
				progress.memory.finished = await this.shown([await run(progress)].flat());
				progress.isDone = true;
			});
		await inOrder(jobs, this.concurrency, work, ({ orderKey }) => orderKey);
	}

	private async shown(outputs: Output[]): Promise<Output[]> {
		if (this.isForModel) return Promise.all(outputs.map(forModel));
		const whole = outputs.map((output) => forWorkflow(output, this.operation.showsQuestionLink));
		return this.isSimple ? whole.map(underSimplify) : whole;
	}

	private async mapValid<Entry, Result>(
		entries: Entry[],
		ownerOf: (entry: Entry) => Owner,
		map: (entry: Entry) => Promise<Result>,
	): Promise<Result[]> {
		const results: Result[] = [];
		const { slices } = this;
		await inOrder([...entries.entries()], this.concurrency, async ([position, entry]) => {
			while (slices.isUsedUp) await slices.next();
			await this.attempt(ownerOf(entry), async () => {
				results[position] = await map(entry);
			});
		});
		return results.filter(Boolean);
	}

	/** Does a piece of some items' work, unless the run is ending. */
	private async attempt(owner: Owner, work: () => Promise<void>): Promise<void> {
		if (!this.outcomes.goesOn || this.outcomes.hasAllFailed(owner)) return;
		await work().catch((error: unknown) => this.outcomes.fail(owner, error));
	}
}

function assertNotEdited(progress: Progress, form: string, wanted: string): void {
	if (!progress.hasEffect) Object.assign(progress, { form, wanted });
	// Under the same form, only an expression such as $now has moved on, and the earlier try stands.
	if (progress.wanted === wanted || progress.form === form) return;
	throw new Problem(
		'The node was edited after an earlier try had sent this item with other values',
		'A retry only goes on with the same work. Start a new execution to run the node as it is now',
	);
}

const overtaken = (): Problem =>
	new Problem(
		'This item failed on an earlier try, and a later item has since changed the same thing',
		'Retrying it would undo the later one. To apply it anyway, start a new execution',
	);
