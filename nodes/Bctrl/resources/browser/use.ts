import type { Client } from '../../http/client';
import { remembered } from '../../memo';
import { executionOf, isInExecution, isStopped, type Caller } from '../../run/execution';
import { oneAtATime } from '../../run/order';
import type { Progress } from '../../run/progress';

type Stop = (client: Client) => Promise<void>;

/** By browser ID, for the executions that run in this process. Other workers have their own. */
const usesOf = new Map<string, Set<BrowserUse>>();
const locks = oneAtATime();

/** One execution's use of one browser, which lasts until the execution ends. */
export class BrowserUse {
	/** This execution made the browser, and no other has used it. */
	isPrivate = false;
	/** This execution deletes the browser at its end, and its pages with it. */
	deletesBrowser = false;
	/** The calls with which this execution opens pages, each with its page's ID once that is read. */
	readonly opened = new Map<Progress, string | undefined>();
	/** The page that each item of an agent is on, by the item's key. */
	readonly agentPages = new Map<unknown, string | undefined>();

	/** Left by an execution that started the browser, and ended before this one. */
	private inheritedStop?: Stop;
	private keepsRunning = false;
	private isKeptByOther = false;

	private constructor(
		readonly caller: Caller,
		readonly id: string,
	) {
		for (const other of this.others) other.isPrivate = false;
		// No end of an execution would come, at which to leave.
		if (!isInExecution(caller.context) || isStopped(caller.context)) return;
		remembered(usesOf, id, () => new Set()).add(this);
		executionOf(caller.context).running.add(this);
	}

	static of(caller: Caller, id: string): BrowserUse {
		const { browsers } = executionOf(caller.context);
		return remembered(browsers, id, () => new BrowserUse(caller, id)) as BrowserUse;
	}

	get others(): BrowserUse[] {
		return [...(usesOf.get(this.id) ?? [])].filter((use) => use !== this);
	}

	name(): string {
		return this.id;
	}

	/** For work that changes, or relies on, whether the browser runs, its pages, or which is in front. */
	async locked<T>(work: () => Promise<T>): Promise<T> {
		return locks(this.id, work);
	}

	/** The browser is wanted after this execution, so the others that use it now do not stop it. */
	keepRunning(): void {
		this.keepsRunning = true;
		for (const other of this.others) other.isKeptByOther = true;
	}

	/** Stops the browser now, or leaves that to an execution that still uses it. */
	async stopWhenUnused(client: Client, stop: Stop): Promise<void> {
		await this.locked(async () => {
			if (this.isKeptByOther) return;
			const [other] = this.others;
			if (other) other.inheritedStop = stop;
			else await stop(client);
		});
	}

	async end(client: Client): Promise<void> {
		this.leave();
		if (this.inheritedStop && !this.keepsRunning) {
			await this.stopWhenUnused(client, this.inheritedStop);
		}
	}

	onPause(): void {
		this.keepRunning();
		this.leave();
	}

	private leave(): void {
		if (this.others.length === 0) usesOf.delete(this.id);
		else usesOf.get(this.id)?.delete(this);
	}
}
