import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { randomUUID } from 'node:crypto';

import { Progress } from './progress';

/**
 * Keeps a run's progress in the node's context, which n8n carries across Retry On Fail and a retry
 * of the execution. Both come with the same run index; a loop round or an agent's next call does not.
 */
export class RetryRecord {
	readonly id = randomUUID();
	private readonly jobs: Record<string, Progress> = {};

	#triesLeft: number;
	readonly #store: { retryRecord?: RetryRecord };

	private constructor(
		private readonly run: string,
		store: object,
		tries: number,
	) {
		this.#store = store;
		this.#triesLeft = tries;
	}

	/** Begins a try. */
	static open(context: IExecuteFunctions, operation: string): RetryRecord {
		// Older agents reuse run indexes for unrelated calls, and never retry a tool that does not throw.
		const isAlone = context.isToolExecution();
		const store: { retryRecord?: RetryRecord } = isAlone ? {} : context.getContext('node');
		const run = `${operation}/${context.getWorkflowDataProxy(0).$runIndex}`;
		const earlier: object | undefined =
			store.retryRecord?.run === run ? store.retryRecord : undefined;

		const { retryOnFail, maxTries } = context.getNode();
		// As n8n counts them.
		const tries = retryOnFail && !isAlone ? Math.min(5, Math.max(2, maxTries || 3)) : 1;
		const record =
			earlier instanceof RetryRecord
				? earlier
				: Object.assign(new RetryRecord(run, store, tries), earlier);
		record.#triesLeft--;
		return (store.retryRecord = record);
	}

	/** Whether n8n runs the node again: after a throw, or an output whose first item is an error. */
	isRetriedAfter(output: INodeExecutionData[] | undefined): boolean {
		return this.#triesLeft > 0 && (!output || output[0]?.json.error !== undefined);
	}

	of(key: string): Progress {
		return Progress.in(this.jobs, key, this.id);
	}

	/** By job key, including the jobs of earlier tries. */
	all(): Array<[string, Progress]> {
		return Object.keys(this.jobs).map((key) => [key, this.of(key)]);
	}

	/** Keeps the record out of the saved execution, once no retry can follow. */
	discard(): void {
		delete this.#store.retryRecord;
	}
}
