import { NodeOperationError } from 'n8n-workflow';
import type { IExecuteFunctions, INode, INodeExecutionData } from 'n8n-workflow';

import { Problem } from '../problem';
import type { Job, Output } from './operation';
import type { RetryRecord } from './retryRecord';
import { stillRunning } from './waiting';

const MOST_LISTED = 20;

interface Outcome {
	key?: string;
	items: number[];
	result: Output[] | Problem;
}

export const keyOf = ({ key, items }: Pick<Job, 'key' | 'items'>): string => key ?? `${items[0]}`;

/** What became of each item, and what that makes of the node's run. */
export class Outcomes {
	private readonly node: INode;
	private readonly stopsOnError: boolean;

	/** By job. It includes what earlier tries of Retry On Fail have finished. */
	private readonly finished: Map<string, Outcome>;
	private readonly finishedEarlier: Set<number>;
	private readonly failures: Outcome[] = [];

	constructor(
		private readonly context: IExecuteFunctions,
		private readonly record: RetryRecord,
		isForModel: boolean,
	) {
		this.node = context.getNode();
		// A model is told the whole of a returned error, but little or nothing of a thrown one.
		this.stopsOnError = !context.continueOnFail() && !isForModel;
		this.finished = record.inMemory(() => new Map<string, Outcome>());
		this.finishedEarlier = new Set(this.finishedItems());
	}

	get hasFailure(): boolean {
		return this.failures.length > 0;
	}

	/** Whether further work may begin. */
	get goesOn(): boolean {
		return !this.isStopped() && !(this.stopsOnError && this.hasFailure);
	}

	isFinished(job: Job): boolean {
		return this.finished.has(keyOf(job));
	}

	finish(job: Job, outputs: Output[]): void {
		this.finished.set(keyOf(job), { key: job.key, items: job.items, result: outputs });
	}

	fail(items: number[], error: unknown): void {
		const result = Problem.from(error);
		if (items.length === 0) this.failures.push({ items, result });
		for (const item of items) {
			if (!this.finishedEarlier.has(item)) this.failures.push({ items: [item], result });
		}
	}

	/** For a failure that is no single item's. */
	failRest(error: unknown): void {
		const settled = new Set([...this.finishedItems(), ...this.failures.flatMap(itemsOf)]);
		const rest = [...this.context.getInputData().keys()].filter((item) => !settled.has(item));
		this.fail(rest, error);
	}

	/** Throws if the run did not get through. */
	toOutput(): INodeExecutionData[] {
		if (this.isStopped()) throw new NodeOperationError(this.node, 'The execution was canceled');
		if (this.stopsOnError && this.hasFailure) {
			const [{ items, result }] = inInputOrder(this.failures);
			const problem = (result as Problem).with(this.doneNote());
			throw problem.with(this.runningNote(problem)).toNodeError(this.node, items[0]);
		}
		const output = inInputOrder([...this.finished.values(), ...this.failures]).flatMap(toItems);
		this.record.discardUnlessRetried(output);
		return output;
	}

	private isStopped(): boolean {
		return this.context.getExecutionCancelSignal()?.aborted ?? false;
	}

	private finishedItems(): number[] {
		return [...this.finished.values()].flatMap(itemsOf);
	}

	/** A failed run has no output, so only its error can say what it has left going. */
	private runningNote({ facts }: Problem): string {
		const running = this.record.all().flatMap(([key, progress]) =>
			stillRunning(progress)
				.filter((id) => !Object.values(facts).includes(id))
				.map((id) => `${id} (item ${key})`),
		);
		const listed = running.slice(0, MOST_LISTED).join(', ');
		const rest = running.length > MOST_LISTED ? ` and ${running.length - MOST_LISTED} more` : '';
		return listed && `Left running at BCTRL: ${listed}${rest}`;
	}

	private doneNote(): string {
		const total = this.context.getInputData().length;
		if (total === 1) return '';
		const done = [...new Set([...this.finishedItems(), ...this.record.doneItems()])];
		if (done.length === 0) return 'No item was done';
		return `Items done: ${asRanges(done.sort((a, b) => a - b))} (${done.length} of ${total}, counting from 0)`;
	}
}

const itemsOf = ({ items }: Outcome): number[] => items;

const firstItem = ({ items }: Outcome): number => items[0] ?? Number.MAX_SAFE_INTEGER;

/** What belongs to no item comes last, in the order of its keys. */
const inInputOrder = (outcomes: Outcome[]): Outcome[] =>
	outcomes.toSorted(
		(a, b) => firstItem(a) - firstItem(b) || (a.key ?? '').localeCompare(b.key ?? ''),
	);

function toItems({ items, result }: Outcome): INodeExecutionData[] {
	const pairedItem = items.length === 1 ? { item: items[0] } : items.map((item) => ({ item }));
	const outputs = result instanceof Problem ? [{ json: result.toItemJson() }] : result;
	return outputs.map((output) => ({ ...output, pairedItem }));
}

function asRanges(numbers: number[]): string {
	const firsts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
	const lasts = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
	return firsts
		.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`))
		.join(', ');
}
