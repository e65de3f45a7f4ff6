import { NodeOperationError } from 'n8n-workflow';
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { Problem, listed } from '../problem';
import { isStopped } from './execution';
import type { Output } from './output';
import type { RetryRecord } from './retryRecord';
import { endAll, type Started } from './started';

const FINISH_THE_REST =
	"A new execution would repeat those. To do only the rest, set 'On Error' to continue, and under Executions retry this one with the saved workflow";

interface Outcome {
	key?: string;
	items: number[];
	pairedWith?: number;
	result: Output[] | Problem;
}

/** What became of each item, and what that makes of the node's run. */
export class Outcomes {
	private readonly finishedEarlier: Set<number>;
	private readonly failures: Outcome[] = [];

	constructor(
		private readonly context: IExecuteFunctions,
		private readonly record: RetryRecord,
		private readonly stopsOnError: boolean,
	) {
		this.finishedEarlier = new Set(this.finished().flatMap(itemsOf));
	}

	get hasFailure(): boolean {
		return this.failures.length > 0;
	}

	/** Whether further work may begin. */
	get goesOn(): boolean {
		return !isStopped(this.context) && !(this.stopsOnError && this.hasFailure);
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
		const settled = new Set([...this.finished(), ...this.failures].flatMap(itemsOf));
		const rest = [...this.context.getInputData().keys()].filter((item) => !settled.has(item));
		this.fail(rest, error);
	}

	/** Gives the node's output, or throws its error. Ends or hands on what the run has started. */
	async conclude(): Promise<INodeExecutionData[]> {
		const { context, record } = this;
		const output = inInputOrder([...this.finished(), ...this.failures]).flatMap((outcome) =>
			this.toItems(outcome),
		);
		const hasOutput = this.goesOn;
		const isRetried = record.isRetriedAfter(hasOutput ? output : undefined);
		const isDelivered = (key: string): boolean =>
			hasOutput && record.of(key).memory.finished !== undefined;

		const owned = isRetried || isStopped(context) ? [] : this.owned();
		const due = owned.filter(([key, { work }]) =>
			isDelivered(key) ? work.ends === 'withNode' : work.ends !== 'byItself',
		);
		const notEnded = await endAll(due.map(([, started]) => started));
		if (isStopped(context)) {
			throw new NodeOperationError(context.getNode(), 'The execution was canceled');
		}
		if (!hasOutput) {
			throw this.error(
				notEnded ?? (due.length > 0 && 'The browsers that it had started are ended'),
			);
		}
		if (notEnded) context.addExecutionHints({ message: notEnded, type: 'warning' });
		for (const [key, started] of owned) {
			if (isDelivered(key) && started.work.ends !== 'withExecution') started.release();
		}
		if (!isRetried) record.discard();
		return output;
	}

	private toItems({ items, pairedWith, result }: Outcome): INodeExecutionData[] {
		const sources = (pairedWith === undefined ? items : [pairedWith]).map((item) => ({ item }));
		const pairedItem = sources.length === 1 ? sources[0] : sources;
		if (!(result instanceof Problem)) {
			return result.map((output) => ({ ...(output as INodeExecutionData), pairedItem }));
		}
		// With its files, a failed item can be sent again.
		const binary = this.context.getInputData()[items[0]]?.binary;
		return [{ json: result.toItemJson(), ...(binary && { binary }), pairedItem }];
	}

	/** It includes what earlier tries of Retry On Fail have finished. */
	private finished(): Outcome[] {
		return this.record
			.all()
			.flatMap(([key, { memory }]) => (memory.finished ? { key, ...memory.finished } : []));
	}

	/** What the jobs have started and still own, by job key. */
	private owned(): Array<readonly [string, Started]> {
		return this.record
			.all()
			.flatMap(([key, { memory }]) => memory.started.map((each) => [key, each] as const))
			.filter(([, { isOwned }]) => isOwned);
	}

	/** A failed run has no output, so only its error can say what it has done and left going. */
	private error(endedNote: string | false): Error {
		const [{ items, result }] = inInputOrder(this.failures);
		const problem = result as Problem;
		const running = this.owned()
			.filter(([, { name }]) => !Object.values(problem.facts).includes(name))
			.map(([key, { name }]) => `${name} (item ${key})`);
		const others = this.record.all().filter(([key, { isDone }]) => isDone && isNaN(Number(key)));
		return problem
			.with(this.doneNote())
			.with(others.length > 0 && `Also done: ${listed(others.map(([key]) => key))}`)
			.with(endedNote)
			.with(running.length > 0 && `Left running at BCTRL: ${listed(running)}`)
			.toNodeError(this.context.getNode(), items[0]);
	}

	private hasStartedWork(): boolean {
		return this.record
			.all()
			.some(([, { memory }]) => memory.started.some(({ work }) => work.ends === 'byItself'));
	}

	private doneNote(): string {
		const total = this.context.getInputData().length;
		if (total === 1) return '';
		// In a retry of the execution, only the key tells which item an earlier job was for.
		const done = this.record
			.all()
			.flatMap(([key, { isDone, memory }]) => (isDone ? (memory.finished?.items ?? +key) : []))
			.filter(Number.isInteger);
		if (done.length === 0) return 'No item was done';
		return `Items done: ${asRanges(done.sort((a, b) => a - b))} (${done.length} of ${total}, counting from 0)${this.hasStartedWork() ? `. ${FINISH_THE_REST}` : ''}`;
	}
}

const itemsOf = ({ items }: Outcome): number[] => items;

const firstItem = ({ items }: Outcome): number => items[0] ?? Number.MAX_SAFE_INTEGER;

/** What belongs to no item comes last, in the order of its keys. */
const inInputOrder = (outcomes: Outcome[]): Outcome[] =>
	outcomes.toSorted(
		(a, b) => firstItem(a) - firstItem(b) || (a.key ?? '').localeCompare(b.key ?? ''),
	);

function asRanges(numbers: number[]): string {
	const firsts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
	const lasts = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
	return firsts
		.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`))
		.join(', ');
}
