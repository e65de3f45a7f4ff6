import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { randomUUID } from 'node:crypto';

import { hashOf } from '../hash';
import type { Connection } from '../http/connection';
import { newWriteRecord, type WriteRecord } from '../http/writeRecord';
import { remembered } from '../memo';
import { Problem } from '../problem';

/** How far one job got. n8n saves it unredacted, so it holds IDs, keys and hashes only. */
export interface Progress extends WriteRecord {
	/** The hashes of the node's form and of what the job wanted, when it last ran. */
	form?: string;
	wanted?: string;
	isDone?: boolean;
	/** What else the job must know on its next try. */
	notes?: Record<string, string | string[] | undefined>;
	steps?: Record<string, Progress>;
}

/** The progress of one of several things that a job writes. */
export const stepOf = (progress: Progress, name: string): Progress =>
	((progress.steps ??= {})[name] ??= newWriteRecord(`${progress.id}-${name}`));

/** Whether the job has, or may have, done something at BCTRL. */
export const hasEffect = ({ isDone, doubt, resultId, steps = {} }: Progress): boolean =>
	Boolean(isDone ?? doubt ?? resultId) || Object.values(steps).some(hasEffect);

interface Saved {
	run: string;
	id: string;
	jobs: Record<string, Progress>;
}

const memories = new WeakMap<Saved, object>();

/**
 * Keeps a run's progress in the node's context, which n8n carries across Retry On Fail and a retry
 * of the execution. Both come with the same run index; a loop round or an agent's next call does not.
 */
export class RetryRecord {
	private readonly store: { retryRecord?: Saved };
	private readonly saved: Saved;

	constructor(
		private readonly context: IExecuteFunctions,
		operation: string,
	) {
		// Older agents reuse run indexes for unrelated calls, and never retry a tool that does not throw.
		this.store = context.isToolExecution() ? {} : context.getContext('node');
		const run = `${operation}/${context.getWorkflowDataProxy(0).$runIndex}`;
		if (this.store.retryRecord?.run !== run) {
			this.store.retryRecord = { run, id: randomUUID(), jobs: {} };
		}
		this.saved = this.store.retryRecord;
	}

	of(key: string): Progress {
		return (this.saved.jobs[key] ??= newWriteRecord(`${this.saved.id}-${key}`));
	}

	/** By job key, including the jobs of earlier tries. */
	all(): Array<[string, Progress]> {
		return Object.entries(this.saved.jobs);
	}

	/** The items whose job is done, in this execution or in one that it retries. */
	doneItems(): number[] {
		const keys = Object.keys(this.saved.jobs).filter((key) => this.saved.jobs[key].isDone);
		return keys.map(Number).filter(Number.isInteger);
	}

	/** Something that the tries of Retry On Fail share, and that is never saved. */
	inMemory<T extends object>(make: () => T): T {
		return remembered(memories, this.saved, make) as T;
	}

	/** Gives a check that refuses a job which an edit has changed since it took effect. */
	editCheck({ baseUrl, subaccountId }: Connection): (progress: Progress, wants: unknown) => void {
		const { parameters, credentials } = this.context.getNode();
		const account = [baseUrl, subaccountId, credentials?.bctrlApi?.id];
		const form = hashOf([account, parameters]);
		return (progress, wants) => {
			const wanted = hashOf([account, wants]);
			if (!hasEffect(progress)) Object.assign(progress, { form, wanted });
			// Under the same form, only an expression such as $now has moved on, and the earlier try stands.
			else if (progress.wanted !== wanted && progress.form !== form) throw edited();
		};
	}

	/** Keeps the record out of the saved execution once no retry can follow. */
	discardUnlessRetried(output: INodeExecutionData[]): void {
		// n8n retries a node that did not throw when its first output item is an error.
		if (this.context.getNode().retryOnFail && output[0]?.json.error) return;
		delete this.store.retryRecord;
	}
}

const edited = (): Problem =>
	new Problem(
		'The node was edited after an earlier try had sent this item with other values',
		'A retry only goes on with the same work. Start a new execution to run the node as it is now',
	);
