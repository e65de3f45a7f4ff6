import { NodeOperationError, type IExecuteFunctions, type INodeExecutionData } from 'n8n-workflow';

import { listed, Problem } from '../problem';
import { failToolCall } from './aiAgent';
import { executionOf, isInExecution, isStopped } from './execution';
import type { Output } from './output';
import type { Owner, RetryRecord } from './progress';
import type { Started } from './started';

interface Outcome extends Owner {
	result: Output[] | Problem;
}

/** What became of each item, and what that makes of the node's run. */
export class Outcomes {
	private readonly finishedEarlier: Set<number>;
	private readonly failures: Outcome[] = [];
	private readonly failedItems = new Set<number>();

	constructor(
		private readonly context: IExecuteFunctions,
		private readonly record: RetryRecord,
		private readonly stopsOnError: boolean,
	) {
		this.finishedEarlier = new Set(this.finished().flatMap(({ items }) => items));
		for (const [, { memory }] of record.all()) {
			if (!memory.owner || memory.finished) continue;
			for (const item of sourcesOf(memory.owner)) this.finishedEarlier.delete(item);
		}
	}

	get hasFailure(): boolean {
		return this.failures.length > 0;
	}

	/** Whether further work may begin. */
	get goesOn(): boolean {
		return !isStopped(this.context) && !(this.stopsOnError && this.hasFailure);
	}

	hasFailed(item: number): boolean {
		return this.failedItems.has(item);
	}

	hasAllFailed({ items }: Owner): boolean {
		return items.length > 0 && items.every((item) => this.hasFailed(item));
	}

	/** An item has one error, and then no output. */
	fail({ key, items, pairedWith }: Owner, error: unknown): void {
		const result = Problem.from(error);
		if (items.length === 0) this.failures.push({ key, items, pairedWith, result });
		for (const item of items) {
			const isSettled = key === undefined && this.finishedEarlier.has(item);
			if (isSettled || this.hasFailed(item)) continue;
			this.failedItems.add(item);
			this.failures.push({ items: [item], result });
		}
	}

	/** For a failure that is no single item's. */
	failRest(error: unknown): void {
		const all = [...this.context.getInputData().keys()];
		const rest = all.filter((item) => !this.finishedEarlier.has(item) && !this.hasFailed(item));
		this.fail({ items: rest }, error);
	}

	/** Adds to each error that will be shown where it was met. */
	async locateFailures(placeOf: (item: number) => Promise<string | undefined>): Promise<void> {
		const shown = inInputOrder(this.failures).slice(0, this.stopsOnError ? 1 : undefined);
		const located = shown.map(async (failure) => {
			const place = await placeOf(sourcesOf(failure)[0]).catch(() => undefined);
			if (place) failure.result = (failure.result as Problem).at(place);
		});
		await Promise.all(located);
	}

	/** Gives the node's output, or throws its error. */
	async conclude(): Promise<INodeExecutionData[]> {
		const { context, record } = this;
		if (isStopped(context)) {
			throw new NodeOperationError(context.getNode(), 'The execution was canceled');
		}
		if (!this.goesOn) {
			const [first] = inInputOrder(this.failures);
			throw this.firstProblem().toNodeError(context.getNode(), sourcesOf(first)[0]);
		}
		const finished = this.finished().filter((outcome) => !this.hasAllFailed(outcome));
		const notices = this.notices();
		const output = inInputOrder([...finished, ...this.failures]).flatMap((outcome) =>
			this.toItems(outcome, notices.get(outcome.items[0] ?? outcome.key)),
		);
		if (!record.isRetriedAfter(output)) {
			for (const [key, started] of this.running()) {
				if (record.of(key).memory.finished && started.work.outlastsExecution) started.release();
			}
			record.discard();
		}
		// Under MCP Server Trigger, nothing follows this node.
		if (!isInExecution(context)) await executionOf(context).cleanUp();
		if (this.hasFailure && finished.length === 0) failToolCall(context, this.firstProblem());
		return output;
	}

	private toItems(outcome: Outcome, notice?: string): INodeExecutionData[] {
		const { items, result } = outcome;
		const sources = sourcesOf(outcome).map((item) => ({ item }));
		const pairedItem = sources.length === 1 ? sources[0] : sources;
		if (!(result instanceof Problem)) {
			return result.map((output) => ({ ...(output as INodeExecutionData), pairedItem }));
		}
		// With its files, a failed item can be sent again.
		const binary = this.context.getInputData()[items[0]]?.binary;
		return [
			{ json: result.with(notice?.trim()).toItemJson(), ...(binary && { binary }), pairedItem },
		];
	}

	/** It includes what earlier tries of Retry On Fail have finished. */
	private finished(): Outcome[] {
		return this.record
			.all()
			.flatMap(([, { memory }]) =>
				memory.owner && memory.finished ? { ...memory.owner, result: memory.finished } : [],
			);
	}

	/** What an error must say in place of an output, by the first item or else the key of its job. */
	private notices(): Map<unknown, string> {
		const notices = new Map<unknown, string>();
		for (const [key, { memory }] of this.record.all()) {
			const at = memory.owner?.items[0] ?? key;
			if (memory.ifNoOutput) notices.set(at, `${notices.get(at) ?? ''}${memory.ifNoOutput}. `);
		}
		return notices;
	}

	/** What the jobs have started and may still run, by job key. */
	private running(): Array<readonly [string, Started]> {
		return this.record
			.all()
			.flatMap(([key, { memory }]) => memory.started.map((each) => [key, each] as const))
			.filter(([, { isReleased }]) => !isReleased);
	}

	/** A failed run has no output, so only its error can say what it has done and left going. */
	private firstProblem(): Problem {
		const problem = inInputOrder(this.failures)[0].result as Problem;
		const left = this.running()
			.filter(
				([, each]) => each.endsByItself && !Object.values(problem.facts).includes(each.name()),
			)
			.map(([key, each]) => `${each.name()} (item ${key})`);
		const others = this.record.all().filter(([key, { isDone }]) => isDone && isNaN(Number(key)));
		return problem
			.with(this.doneNote())
			.with(others.length > 0 && `Also done: ${listed(others.map(([key]) => key))}`)
			.with(left.length > 0 && `Left running at BCTRL: ${listed(left)}`)
			.with([...this.notices().values()].join('').trim());
	}

	private doneNote(): string {
		const total = this.context.getInputData().length;
		if (total === 1) return '';
		// In a retry of the execution, only the key tells which item an earlier job was for.
		const done = this.record
			.all()
			.flatMap(([key, { isDone, memory }]) =>
				isDone && /^\d/.test(key) ? (memory.owner?.items ?? +key) : [],
			);
		const hasEffect = this.record.all().some(([, progress]) => progress.hasEffect);
		if (done.length === 0) return hasEffect ? '' : 'No item was done';
		return `Items done: ${asRanges(done.sort((a, b) => a - b))} (${done.length} of ${total}, counting from 0)`;
	}
}

const sourcesOf = ({ items, pairedWith }: Owner): number[] =>
	pairedWith === undefined ? items : [pairedWith];

const firstItem = ({ items }: Outcome): number => items[0] ?? Number.MAX_SAFE_INTEGER;

/** What belongs to no item comes last, in the order of its keys. */
const inInputOrder = (outcomes: Outcome[]): Outcome[] =>
	outcomes.toSorted(
		(a, b) =>
			firstItem(a) - firstItem(b) ||
			(a.items.length > 0 ? 0 : (a.key ?? '').localeCompare(b.key ?? '')),
	);

function asRanges(numbers: number[]): string {
	const firsts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
	const lasts = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
	return firsts
		.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`))
		.join(', ');
}
