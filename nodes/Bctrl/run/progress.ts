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

/** Whom an output or a failure belongs to, as a job has it. */
export interface Owner {
	key?: string;
	items: number[];
	pairedWith?: number;
}
