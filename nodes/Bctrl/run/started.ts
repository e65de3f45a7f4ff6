import type { IRun } from 'n8n-workflow';

import type { Wait } from '../form/waitFields';
import type { Client } from '../http/client';
import type { ApiRequest, Expected } from '../http/request';
import { WriteRecord } from '../http/writeRecord';
import { oncePerObject } from '../memo';
import { Problem, listed } from '../problem';
import { isStopped, perExecution, type RunContext } from './execution';
import { afterRunHandlers } from './internals';
import { oneAtATime } from './order';
import { waitFor, type Awaitable, type Waited } from './waiting';

export interface Connected {
	context: RunContext;
	client: Client;
}

/**
 * When something that was started ends. Stop ends all that the node has not handed on with its output.
 * - `byItself`: a call or a task. A failure only names it, so that a retry can go on waiting.
 * - `withNode`: when the node ends.
 * - `withExecution`: when the execution ends, or at once if its item has no output.
 * - `whenTold`: it is handed on, or ended at once if its item has no output.
 */
export type Ends = 'byItself' | 'withNode' | 'withExecution' | 'whenTold';

interface Ownable {
	ends: Ends;
	/** What a message calls it. */
	name(): string;
	end(client: Client): Promise<unknown>;
	/** The execution has paused. It may go on in another process, whose register is empty. */
	onPause?(): void;
}

/** Something at BCTRL that is in the execution's register until it is ended or released. */
export class Owned {
	/** Why the last attempt to end it failed. */
	failure?: string;

	protected readonly inTurn = oneAtATime();
	private readonly register: Set<Owned>;

	constructor(
		readonly owner: Connected,
		readonly what: Ownable,
	) {
		this.register = registerOf(owner.context).add(this);
	}

	get isOwned(): boolean {
		return this.register.has(this);
	}

	get name(): string {
		return this.what.name();
	}

	/** From now on, the execution does not end it. */
	release(): void {
		this.register.delete(this);
	}

	/** Never throws. If it fails, it stays in the register for `endAll`. */
	async end(client: Client): Promise<void> {
		await this.inTurn(async () => {
			if (this.isOwned) await this.what.end(client);
			this.release();
		}).catch(({ message }: Error) => (this.failure = message));
	}
}

export interface Startable<T extends { id: string }> extends Awaitable<T> {
	ends: Ends;
	request: ApiRequest;
	isOne: Expected<T>;
	/** Throws the refusal of the start in the user's terms. */
	explain(problem: Problem, client: Client): never | Promise<never>;
	end(client: Client, id: string, lastSeen?: T): Promise<unknown>;
}

type Job = WriteRecord & { memory: { started: Started[] } };

/** What one request of a job starts: a call, a task or a browser. It runs at BCTRL, or may. */
export class Started<T extends { id: string } = { id: string }> extends Owned {
	private lastSeen?: T;

	private constructor(
		owner: Connected,
		readonly work: Startable<T>,
		private readonly record: WriteRecord,
	) {
		super(owner, {
			ends: work.ends,
			name: () => record.resultId ?? `perhaps a ${work.noun} whose start got no reply`,
			end: async (client) => await this.endWork(client),
		});
	}

	/** The job's work of this kind from an earlier try, or else a new one. */
	static for<T extends { id: string }>(job: Job, owner: Connected, work: Startable<T>): Started<T> {
		const { started } = job.memory;
		const earlier = started.findLast((each) => each.work.noun === work.noun);
		if (earlier?.isOwned && !earlier.failure) return earlier as Started<T>;
		// Only what outlasts a failure can be of use to a retry of the execution.
		const made = new Started(owner, work, work.ends === 'byItself' ? job : new WriteRecord());
		started.push(made);
		return made;
	}

	/** Starts it, unless an earlier try did, and waits for it if told to. */
	async run(client: Client, wait: Wait | undefined): Promise<Waited<T>> {
		const { work, record } = this;
		const askedAt = Date.now();
		const accepted = await this.inTurn(async () =>
			record.resultId ? undefined : await this.send(client),
		).catch(async (error: unknown) => {
			if (!record.unconfirmed) this.release();
			return await work.explain(Problem.from(error), client);
		});
		const id = String(record.resultId);
		// Time spent in the queue or on retries before BCTRL accepted it does not count.
		const since = Math.max(askedAt, Date.now() - (work.request.query?.wait ?? 0) * 1000);
		const waited = await waitFor(client, work, id, wait, accepted, since);
		this.lastSeen = waited.current;
		if (work.ends === 'byItself' && work.stateOf(waited.current).isOver) this.release();
		return waited;
	}

	private async endWork(client: Client): Promise<void> {
		const { work, record } = this;
		// A start that got no answer is sent again, as only its answer gives the ID.
		if (record.unconfirmed) {
			await this.send(client).catch((error: unknown) => {
				if (record.unconfirmed) throw error;
			});
		}
		if (record.resultId) await work.end(client, record.resultId, this.lastSeen);
	}

	private async send(client: Client): Promise<T> {
		const { request, isOne } = this.work;
		return await client.write({ ...request, finishesAfterStop: true }, isOne, this.record);
	}
}

/** The last attempt, which sits out an outage of a minute. Says what could not be ended, if anything. */
export async function endAll(all: Owned[]): Promise<string | undefined> {
	const cleanUpClient = oncePerObject((client: Client) => client.forCleanUp());
	await Promise.all(all.map(async (each) => await each.end(cleanUpClient(each.owner.client))));
	const left = all.filter(({ isOwned }) => isOwned);
	if (left.length === 0) return undefined;

	for (const each of left) each.release();
	const [{ owner, failure }] = left;
	const message = `Could not be ended, and may run at BCTRL until its timeout: ${listed(left.map(({ name }) => name))}. The reason: ${failure}`;
	owner.context.logger.warn(message);
	return message;
}

const registerOf = perExecution((context): Set<Owned> => {
	const register = new Set<Owned>();
	const due = (): Owned[] =>
		[...register].filter(({ what }) => what.ends !== 'byItself' || isStopped(context));

	context.onExecutionCancellation(async () => await endAll(due()));
	context.onExecutionFinish?.(async () => await endAll(due()));
	// That one comes after n8n has saved the run, and so can tell only the log.
	afterRunHandlers(context)?.unshift(async ({ status, data }: IRun) => {
		if (status === 'waiting') for (const { what } of register) what.onPause?.();
		const all = ['success', 'error'].includes(status) ? due() : [];
		const message = await endAll(all);
		const node = all.find(({ failure }) => failure)?.owner.context.getNode();
		const run = node && data.resultData.runData[node.name]?.at(-1);
		if (message && run) (run.hints ??= []).push({ message, type: 'warning' });
	});
	return register;
});
