import type { Client } from '../../http/client';
import { remembered } from '../../memo';
import { isInExecution, isStopped, perExecution } from '../../run/execution';
import { oneAtATimeByKey } from '../../run/order';
import { Owned, type Connected } from '../../run/started';

type Stop = (client: Client) => Promise<void>;

/** By browser ID, for all executions in this process. Other workers of queue mode have their own. */
const usesOf = new Map<string, Set<BrowserUse>>();
const inTurn = oneAtATimeByKey();

/** One execution's use of one browser. It is in the register, and lasts until the execution ends. */
export class BrowserUse {
	/** This execution made the browser, and no other has used it. */
	isPrivate = false;
	/** This execution started the browser, and is to end it. */
	endsBrowser = false;

	/** Left by an execution that started the browser, and ended before this one. */
	private inheritedStop?: Stop;
	private keepsRunning = false;
	private isKeptByOther = false;

	constructor(
		readonly owner: Connected,
		readonly id: string,
	) {
		for (const other of this.others) other.isPrivate = false;
		// No end of an execution would come, at which to leave.
		if (!isInExecution(owner.context) || isStopped(owner.context)) return;
		remembered(usesOf, id, () => new Set()).add(this);
		new Owned(owner, {
			ends: 'withExecution',
			name: () => id,
			end: async (client) => {
				this.leave();
				const stop = this.keepsRunning ? undefined : this.inheritedStop;
				if (stop) await this.stopWhenUnused(client, stop);
			},
			onPause: () => {
				this.keepRunning();
				this.leave();
			},
		});
	}

	get others(): BrowserUse[] {
		return [...(usesOf.get(this.id) ?? [])].filter((use) => use !== this);
	}

	/** Whether the browser would end if this execution did now. */
	get isLast(): boolean {
		const hasStop = this.endsBrowser || (this.inheritedStop !== undefined && !this.keepsRunning);
		return hasStop && !this.isKeptByOther && this.others.length === 0;
	}

	/** For work that changes, or relies on, which page is in front. */
	async inTurn<T>(work: () => Promise<T>): Promise<T> {
		return await inTurn(`front/${this.id}`, work);
	}

	/** For a read of the browser's state, which a stop that is on its way would outdate. */
	async betweenStops<T>(work: () => Promise<T>): Promise<T> {
		return await inTurn(`run/${this.id}`, work);
	}

	/** The browser is wanted after this execution, so the others that use it now do not stop it. */
	keepRunning(): void {
		this.keepsRunning = true;
		for (const other of this.others) other.isKeptByOther = true;
	}

	/** Stops the browser now, or leaves that to an execution that still uses it. */
	async stopWhenUnused(client: Client, stop: Stop): Promise<void> {
		await this.betweenStops(async () => {
			if (this.isKeptByOther) return;
			const [heir] = this.others;
			if (heir) heir.inheritedStop = stop;
			else await stop(client);
		});
	}

	private leave(): void {
		if (this.others.length === 0) usesOf.delete(this.id);
		else usesOf.get(this.id)?.delete(this);
	}
}

const usesIn = perExecution(() => new Map<string, BrowserUse>());

export const browserUse = (owner: Connected, id: string): BrowserUse =>
	remembered(usesIn(owner.context), id, () => new BrowserUse(owner, id));
