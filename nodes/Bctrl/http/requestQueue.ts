import { sleep } from 'n8n-workflow';

import { Problem } from '../problem';
import { RateLimiter } from './rateLimiter';
import type { ApiRequest, Reply } from './request';

/** Before any reply has shown that the key works, and what the rate limit is. */
const FIRST_IN_FLIGHT = 64;

/** n8n opens a connection for each request, so on a real network most of their time is waiting. */
export const MAX_IN_FLIGHT = 256;

/** One round of sound replies opens all slots. */
const SLOTS_PER_REPLY = MAX_IN_FLIGHT / FIRST_IN_FLIGHT - 1;

export const tooLongToWait = (ms: number): string =>
	`BCTRL asks for a wait of ${Math.ceil(ms / 1000)} seconds, which is too long to sit out. Run the node again after that`;

/** Decides when a request may go out, and whether it still should. */
export class RequestQueue {
	/** While this is set, no new work is sent. Waiting for what was started goes on. */
	gaveUpWith?: Problem;

	// BCTRL may limit writes and not reads.
	private readonly limiters = { read: new RateLimiter(), write: new RateLimiter() };

	private slots = FIRST_IN_FLIGHT;
	private freeSlots = FIRST_IN_FLIGHT;
	private readonly waitingForSlot: Array<() => void> = [];

	constructor(private readonly stop?: AbortSignal) {}

	/** Waits, unless Stop comes first. */
	async pause(ms: number): Promise<void> {
		if (ms > 0) await sleep(ms, this.stop).catch(() => undefined);
	}

	/** Holds back every request that shares a rate limit with this one. */
	pauseAll(ms: number, request: ApiRequest): void {
		this.limiterOf(request).pause(Date.now(), ms);
	}

	async send<T extends Reply<unknown>>(
		request: ApiRequest,
		longestWaitMs: number,
		send: () => Promise<T>,
	): Promise<T> {
		const finish = await this.admit(request, longestWaitMs);
		let reply: T | undefined;
		try {
			return (reply = await send());
		} finally {
			finish(Date.now(), reply?.headers);
			this.releaseSlot();
			if (reply && reply.statusCode < 300) this.addSlots();
		}
	}

	private async admit(
		request: ApiRequest,
		longestWaitMs: number,
	): Promise<ReturnType<RateLimiter['start']>> {
		const limiter = this.limiterOf(request);
		for (;;) {
			if (this.freeSlots > 0) this.freeSlots--;
			else await new Promise<void>((resume) => this.waitingForSlot.push(resume));
			const delay = limiter.delay(Date.now());
			const obstacle = this.obstacleTo(request);
			if (!obstacle && delay === 0) return limiter.start(Date.now());

			// A write that waits for the rate limit must not keep a slot from a read.
			this.releaseSlot();
			if (obstacle) throw obstacle;
			if (delay > longestWaitMs) {
				throw new Problem("BCTRL's rate limit is used up", tooLongToWait(delay));
			}
			await this.pause(delay);
		}
	}

	private obstacleTo(request: ApiRequest): Problem | undefined {
		if (this.stop?.aborted) return new Problem('The execution was stopped', '');
		return request.deadline ? undefined : this.gaveUpWith;
	}

	private addSlots(): void {
		const wanted = Math.min(this.slots + SLOTS_PER_REPLY, MAX_IN_FLIGHT);
		for (; this.slots < wanted; this.slots++) this.releaseSlot();
	}

	private releaseSlot(): void {
		const next = this.waitingForSlot.shift();
		if (next) next();
		else this.freeSlots++;
	}

	private limiterOf({ method }: ApiRequest): RateLimiter {
		return method === 'GET' ? this.limiters.read : this.limiters.write;
	}
}
