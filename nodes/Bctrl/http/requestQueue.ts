import { sleep } from 'n8n-workflow';

import { Problem } from '../problem';
import { announcedIn, RateLimiter, type Finish } from './rateLimiter';
import type { ApiRequest, Reply } from './request';

/** Before any reply has shown that the key works, and what the rate limit is. */
const FIRST_IN_FLIGHT = 64;

/** n8n opens a connection for each request, so on a real network most of their time is waiting. */
export const MAX_IN_FLIGHT = 256;

/** One round of sound replies opens all slots. */
const SLOTS_PER_REPLY = MAX_IN_FLIGHT / FIRST_IN_FLIGHT - 1;

export const tooLongToWait = (ms: number): string =>
	`BCTRL asks for a wait of ${Math.ceil(ms / 1000)} seconds, which is too long to sit out. Run the node again after that`;

/** BCTRL may limit writes and not reads. */
const kindOf = ({ method }: ApiRequest) => (method === 'GET' ? 'reads' : 'writes');

/** What holds back the requests of one subaccount or organization, and of no other. */
export class AccountState {
	/** A 401. That of an organization means a wrong key, so it holds for its subaccounts too. */
	refusedWith?: Problem;
	readonly pausedUntil = { reads: 0, writes: 0 };

	constructor(readonly organization?: AccountState) {}
}

/** Decides when a request may go out, and whether it still should. One serves all the accounts of a run. */
export class RequestQueue {
	/** When requests began to fail, if none has had a sound reply since. */
	failingSince?: number;
	/** While this is set, no new work is sent. Waiting for what was started goes on. */
	gaveUpWith?: Problem;

	private readonly limiters = { reads: new RateLimiter(), writes: new RateLimiter() };
	/** The accounts that were told to wait too long since the last request got through. */
	private readonly pausedInARow = {
		reads: new Set<AccountState>(),
		writes: new Set<AccountState>(),
	};

	private slots = FIRST_IN_FLIGHT;
	private freeSlots = FIRST_IN_FLIGHT;
	private readonly waitingForSlot: Array<() => void> = [];

	constructor(
		private readonly longestPauseMs: number,
		private readonly stop?: AbortSignal,
	) {}

	/** Waits, unless Stop comes first. */
	async pause(ms: number): Promise<void> {
		if (ms > 0) await sleep(ms, this.stop).catch(() => undefined);
	}

	/** A short wait holds back the whole run. A long one fails this account alone, until a whole round of accounts has met it. */
	throttle(account: AccountState, request: ApiRequest, ms: number): void {
		const kind = kindOf(request);
		account.pausedUntil[kind] = Math.max(account.pausedUntil[kind], Date.now() + ms);
		if (ms <= this.longestPauseMs || this.pausedInARow[kind].add(account).size >= FIRST_IN_FLIGHT) {
			this.limiters[kind].pause(Date.now(), ms);
		}
	}

	async send<T extends Reply<unknown>>(
		account: AccountState,
		request: ApiRequest,
		longestWaitMs: number,
		send: () => Promise<T>,
	): Promise<T> {
		const finish = await this.admit(account, request, longestWaitMs);
		let headers: Reply['headers'] | undefined;
		try {
			const reply = await send();
			if (reply.statusCode < 300) {
				this.pausedInARow[kindOf(request)].clear();
				this.addSlots();
			}
			const { remaining, resetMs } = announcedIn(reply.headers);
			if (remaining === 0 && resetMs > this.longestPauseMs)
				this.throttle(account, request, resetMs);
			else headers = reply.headers;
			return reply;
		} finally {
			finish(Date.now(), headers);
			this.releaseSlot();
		}
	}

	private async admit(
		account: AccountState,
		request: ApiRequest,
		longestWaitMs: number,
	): Promise<Finish> {
		const kind = kindOf(request);
		const limiter = this.limiters[kind];
		for (;;) {
			if (this.freeSlots > 0) this.freeSlots--;
			else await new Promise<void>((resume) => this.waitingForSlot.push(resume));
			const delay = Math.max(limiter.delay(Date.now()), account.pausedUntil[kind] - Date.now());
			const obstacle = this.obstacleTo(account, request);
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

	private obstacleTo(
		{ refusedWith, organization }: AccountState,
		request: ApiRequest,
	): Problem | undefined {
		if (this.stop?.aborted) return new Problem('The execution was stopped', '');
		return request.deadline
			? undefined
			: (refusedWith ?? organization?.refusedWith ?? this.gaveUpWith);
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
}
