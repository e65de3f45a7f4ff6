import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { randomUUID } from 'node:crypto';

import { WriteRecord } from '../http/writeRecord';
import type { Output } from './output';
import type { Started } from './started';

/**
 * All of one job's state. It outlives a failed try.
 * n8n saves the public fields unredacted, so they hold IDs, keys and hashes only.
 */
export class Progress<Notes extends object = object> extends WriteRecord {
	/** The hashes of the node's form and of what the job wanted, when it last ran. */
	form?: string;
	wanted?: string;
	isDone?: boolean;
	/** What else the job must know on its next try. */
	notes: Partial<Notes> = {};
	steps: Record<string, Progress> = {};

	readonly #memory: Memory = { started: [] };

	/** Keeps one progress for each key. A retry of the execution finds only the saved fields there. */
	static in(all: Record<string, Progress>, key: string, idPrefix: string): Progress {
		const held: object | undefined = all[key];
		if (held instanceof Progress) return held;
		return (all[key] = Object.assign(new Progress(`${idPrefix}-${key}`), held));
	}

	/** What only the tries of Retry On Fail share. */
	get memory(): Memory {
		return this.#memory;
	}

	/** Whether the job has, or may have, done something at BCTRL. */
	get hasEffect(): boolean {
		const isOwn = Boolean(this.isDone ?? this.unconfirmed ?? this.resultId);
		return isOwn || Object.keys(this.steps).some((name) => this.step(name).hasEffect);
	}

	/** The progress of one of several things that the job writes. */
	step(name: string): Progress {
		return Progress.in(this.steps, name, this.id);
	}
}

interface Memory {
	started: Started[];
	owner?: Owner;
	finished?: Output[];
	/** What the error must say if the job's output is not given. */
	ifNoOutput?: string;
}

/** A job, as far as it tells whom an output or a failure belongs to. */
export interface Owner {
	/** The input items that its output or its failure belongs to. */
	items: number[];
	/** The one item that later nodes trace its output back to, if not all of `items`. */
	pairedWith?: number;
	/** Needed unless it is its first item's only job. It is the same on every try, and says what the job does, as "delete crm.old". */
	key?: string;
}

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
