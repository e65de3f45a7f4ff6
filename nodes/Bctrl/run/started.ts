import type { Wait } from '../form/waitFields';
import type { Client } from '../http/client';
import type { ApiRequest, Expected } from '../http/request';
import { WriteRecord } from '../http/writeRecord';
import { executionOf, type Caller, type Running } from './execution';
import { oneAtATime } from './order';
import type { Address } from './reference';
import { waitFor, type Awaitable } from './waiting';

export interface Startable<T extends { id: string }> extends Awaitable<T> {
	/** It is a call or a task, and not a browser. */
	endsByItself: boolean;
	/** Once its item has an output, it runs on after the execution. */
	outlastsExecution: boolean;
	request: ApiRequest;
	isOne: Expected<T>;
	end(client: Client, address: Address, lastSeen?: T): Promise<unknown>;
}

const inTurn = oneAtATime();

type Job = WriteRecord & { memory: { started: Started[] } };

/** What one request of a job starts: a call, a task or a browser. It runs at BCTRL, or may. */
export class Started<T extends { id: string } = { id: string }> implements Running {
	readonly endsByItself: boolean;
	private state: 'running' | 'ending' | 'released' = 'running';
	private lastSeen?: T;

	private constructor(
		readonly caller: Caller,
		readonly work: Startable<T>,
		private readonly record: WriteRecord,
	) {
		this.endsByItself = work.endsByItself;
		executionOf(caller.context).running.add(this);
	}

	/** The job's work of this kind from an earlier try, or else a new one. */
	static for<T extends { id: string }>(job: Job, caller: Caller, work: Startable<T>): Started<T> {
		const { started } = job.memory;
		const earlier = started.findLast((each) => each.work.noun === work.noun);
		if (earlier?.state === 'running') return earlier as Started<T>;
		// Only what outlasts a failure can be of use to a retry of the execution.
		const made = new Started(caller, work, work.endsByItself ? job : new WriteRecord());
		started.push(made);
		return made;
	}

	get isReleased(): boolean {
		return this.state === 'released';
	}

	name(): string {
		return this.record.resultId ?? `perhaps a ${this.work.noun} whose start got no reply`;
	}

	/** Starts it, unless an earlier try did. With `wait`, also waits for it. */
	async run(client: Client, wait: Wait | undefined): Promise<T> {
		const { work, record } = this;
		const askedAt = Date.now();
		const accepted = await inTurn(record.id, async () =>
			record.resultId ? undefined : this.send(client),
		).finally(() => {
			if (!record.resultId && !record.unconfirmed) this.release();
		});
		// Time spent in the queue or on retries before BCTRL accepted it does not count.
		const since = Math.max(askedAt, Date.now() - (work.request.query?.wait ?? 0) * 1000);
		this.lastSeen = await waitFor(client, work, this.address, wait, accepted, since);
		if (work.endsByItself && work.stateOf(this.lastSeen).isOver) this.release();
		return this.lastSeen;
	}

	/** From now on, the execution does not end it. */
	release(): void {
		this.state = 'released';
		executionOf(this.caller.context).running.delete(this);
	}

	async end(client: Client): Promise<void> {
		const { work, record } = this;
		await inTurn(record.id, async () => {
			if (this.isReleased) return;
			this.state = 'ending';
			// A start that got no answer is sent again, as only its answer gives the ID.
			if (record.unconfirmed) {
				await this.send(client).catch((error: unknown) => {
					if (record.unconfirmed) throw error;
				});
			}
			if (record.resultId) await work.end(client, this.address, this.lastSeen);
			this.release();
		});
	}

	private get address(): Address {
		return { space: this.work.request.space, ref: String(this.record.resultId) };
	}

	private async send(client: Client): Promise<T> {
		const { request, isOne } = this.work;
		return client.write({ ...request, finishesAfterStop: true }, isOne, this.record);
	}
}
