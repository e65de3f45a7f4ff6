import type { IDataObject, IExecuteFunctions } from 'n8n-workflow';
import { randomUUID } from 'node:crypto';

import { newWriteLog, type WriteLog } from '../http/client';

/** How far one item got. */
export interface Progress extends WriteLog {
	/** The tool call that the item started. */
	callId?: string;
	/** Set once the item is not to run again. */
	output?: IDataObject[];
}

interface Pages {
	run: string;
	id: string;
	items: Record<number, Progress>;
}

/**
 * Remembers a run's progress in the node's context, which n8n keeps across Retry On Fail and
 * a manual retry. Both come with the same run index; a loop round or an agent's next call does not.
 */
export class Journal {
	private readonly store: { journal?: Pages };
	private readonly pages: Pages;

	constructor(context: IExecuteFunctions, operation: string) {
		// Older agents reuse run indexes for unrelated calls, and never retry a tool that does not throw.
		this.store = context.isToolExecution() ? {} : context.getContext('node');
		const run = `${operation}/${context.getWorkflowDataProxy(0).$thisRunIndex}`;
		if (this.store.journal?.run !== run) this.store.journal = { run, id: randomUUID(), items: {} };
		this.pages = this.store.journal;
	}

	of(itemIndex: number): Progress {
		return (this.pages.items[itemIndex] ??= newWriteLog(`${this.pages.id}-${itemIndex}`));
	}

	/** Keeps the journal out of the saved execution once no retry can follow. */
	discard(): void {
		delete this.store.journal;
	}
}
