import { NodeOperationError } from 'n8n-workflow';
import type { IDataObject, IExecuteFunctions, INode, INodeExecutionData } from 'n8n-workflow';

import { Problem } from '../problem';
import { Journal, type Progress } from './retryRecord';

/** What became of each item, and what that makes of the node's run. */
export class Outcomes {
	private readonly node: INode;
	private readonly indexes: number[];
	private readonly journal: Journal;
	private readonly stopsOnError: boolean;
	private readonly problems = new Map<number, Problem>();

	constructor(
		private readonly context: IExecuteFunctions,
		operation: string,
	) {
		this.node = context.getNode();
		this.indexes = [...context.getInputData().keys()];
		this.journal = new Journal(context, operation);
		// An agent is told the whole of a returned error, but little or nothing of a thrown one.
		this.stopsOnError = !context.continueOnFail() && !this.node.type.endsWith('Tool');
	}

	/** Also true of an item that an earlier try finished. */
	isDone(index: number): boolean {
		return this.journal.of(index).output !== undefined;
	}

	unfinished(): number[] {
		return this.indexes.filter((index) => !this.isDone(index));
	}

	/** Does a piece of an item's work, unless the run is ending. */
	async attempt(index: number, work: (progress: Progress) => Promise<void>): Promise<void> {
		if (this.isStopped() || (this.stopsOnError && this.problems.size > 0)) return;
		await work(this.journal.of(index)).catch((error: unknown) => {
			this.problems.set(index, Problem.from(error));
		});
	}

	failAll(error: unknown): void {
		const problem = Problem.from(error);
		for (const index of this.unfinished()) this.problems.set(index, problem);
	}

	neverRetry(index: number): void {
		this.journal.of(index).output = this.outputOf(index);
	}

	/** Throws if the run did not get through. */
	toOutput(): INodeExecutionData[] {
		if (this.isStopped()) throw new NodeOperationError(this.node, 'The execution was canceled');
		for (const index of this.stopsOnError ? this.indexes : []) {
			const problem = this.problems.get(index);
			if (problem) throw problem.with(this.doneNote()).toNodeError(this.node, index);
		}
		const output = this.indexes.flatMap((item) =>
			this.outputOf(item).map((json) => ({ json, pairedItem: { item } })),
		);
		// n8n retries a node that did not throw when its first output item is an error.
		if (!this.node.retryOnFail || !output[0]?.json.error) this.journal.discard();
		return output;
	}

	private isStopped(): boolean {
		return this.context.getExecutionCancelSignal()?.aborted ?? false;
	}

	private outputOf(index: number): IDataObject[] {
		return this.journal.of(index).output ?? [Problem.from(this.problems.get(index)).toItemJson()];
	}

	private doneNote(): string {
		if (this.indexes.length === 1) return '';
		const done = this.indexes.filter((index) => this.isDone(index));
		if (done.length === 0) return 'No item was done';
		return `Items done: ${asRanges(done)} (${done.length} of ${this.indexes.length}, counting from 0)`;
	}
}

function asRanges(numbers: number[]): string {
	const firsts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
	const lasts = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
	return firsts
		.map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`))
		.join(', ');
}
