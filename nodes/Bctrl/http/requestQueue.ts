import { sleep } from 'n8n-workflow';

import { Problem } from '../problem';
import { GRACE_MS, timeLeft, type ApiRequest, type Reply } from './request';

/** How often to ask again while the replies that will tell the allowance are on their way. */
const RECHECK_MS = 20;

/** How long to wait for such a reply, which may be a long poll, before one more request goes. */
const LONGEST_RECHECK_MS = 1000;

/** To be called when a request ends, with the headers of its reply if it got one. */
type Finish = (now: number, headers?: Reply['headers']) => void;

/** What a reply says of the rate limit. Its headers are 0 when no limit applies. */
function announcedIn(headers: Reply['headers']): { remaining: number; resetMs: number } {
	const remaining = Number(headers['ratelimit-remaining']);
	return {
		remaining: Number(headers['ratelimit-limit']) > 0 && remaining >= 0 ? remaining : Infinity,
		resetMs: (Number(headers['ratelimit-reset']) || 0) * 1000,
	};
}

/** Says when the next request may start, from the RateLimit headers of the replies so far. */
export class RateLimiter {
	/** How many more requests BCTRL is known to accept. */
	private allowance = Infinity;
	private started = 0;
	private finished = 0;
	private lastStartAt = 0;
	private windowEndsAt = 0;
	private pausedUntil = 0;

	/** After a refusal, others seem to use the same limit, so each reply lets only two more go. */
	private growth = Infinity;

	/** Milliseconds to wait before asking again; 0 when a request may start. */
	delay(now: number): number {
		if (now < this.pausedUntil) return this.pausedUntil - now;
		const expectsReply =
			this.started > this.finished && now < this.lastStartAt + LONGEST_RECHECK_MS;
		return this.allowance <= 0 && expectsReply ? RECHECK_MS : 0;
	}

	start(now: number): Finish {
		const finishedBefore = this.finished;
		this.started++;
		this.lastStartAt = now;
		this.allowance = Math.max(0, this.allowance - 1);
		return (end, headers) => {
			this.finished++;
			if (headers) this.read(end, headers, this.started - 1 - finishedBefore);
		};
	}

	/** After a 429. */
	pause(now: number, waitMs: number): void {
		this.pausedUntil = Math.max(this.pausedUntil, now + waitMs);
		this.allowance = 0;
		this.growth = 2;
	}

	/** @param overlapping Requests that were in flight beside this one, which its headers may not count. */
	private read(now: number, headers: Reply['headers'], overlapping: number): void {
		const { remaining, resetMs } = announcedIn(headers);
		const known = this.allowance === Infinity ? 0 : this.allowance;
		const certain = remaining - overlapping;
		this.allowance = Math.min(remaining, Math.max(known, certain), this.allowance + this.growth);

		// Reset is in whole seconds, so the first reply of a window tells its end best.
		const isNewWindow = certain > known || now >= this.windowEndsAt;
		this.windowEndsAt = Math.min(now + resetMs, isNewWindow ? Infinity : this.windowEndsAt);
		if (remaining === 0) this.pausedUntil = Math.max(this.pausedUntil, this.windowEndsAt);
	}
}

/** Before any reply has shown that the key works, and what the rate limit is. */
const FIRST_IN_FLIGHT = 64;

/** n8n opens a connection for each request, so on a real network most of their time is waiting. */
export const MAX_IN_FLIGHT = 256;

export const tooLongToWait = (ms: number): string =>
	`BCTRL asks for a wait of ${Math.ceil(ms / 1000)} seconds. Run the node again after that`;

/** BCTRL may limit writes and not reads. */
const kindOf = ({ method }: ApiRequest) => (method === 'GET' ? 'reads' : 'writes');

/** What holds back the requests of one subaccount or organization, and of no other. */
export class AccountState {
	/** A 401. */
	refusedWith?: Problem;
	readonly pausedUntil = { reads: 0, writes: 0 };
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

	private readonly refused = new Set<AccountState>();
	private keyWorks = false;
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

	longestWaitMs(request: ApiRequest): number {
		return request.deadline ? Math.max(timeLeft(request), GRACE_MS) : this.longestPauseMs;
	}

	/** A 401 fails this account alone, unless a whole round of accounts gets nothing else: then the key is wrong. */
	refuse(account: AccountState, problem: Problem): void {
		account.refusedWith = problem;
		if (!this.keyWorks && this.refused.add(account).size >= FIRST_IN_FLIGHT)
			this.gaveUpWith = problem;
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
		send: () => Promise<T>,
	): Promise<T> {
		const finish = await this.admit(account, request);
		let headers: Reply['headers'] | undefined;
		try {
			const reply = await send();
			if (reply.statusCode < 300) {
				this.pausedInARow[kindOf(request)].clear();
				if (!this.keyWorks) this.releaseSlots(MAX_IN_FLIGHT - FIRST_IN_FLIGHT);
				this.keyWorks = true;
			}
			const { remaining, resetMs } = announcedIn(reply.headers);
			if (remaining === 0 && resetMs > this.longestPauseMs)
				this.throttle(account, request, resetMs);
			else headers = reply.headers;
			return reply;
		} finally {
			finish(Date.now(), headers);
			this.releaseSlots(1);
		}
	}

	private async admit(account: AccountState, request: ApiRequest): Promise<Finish> {
		const kind = kindOf(request);
		const limiter = this.limiters[kind];
		for (;;) {
			if (this.freeSlots > 0) this.freeSlots--;
			else await new Promise<void>((resume) => this.waitingForSlot.push(resume));
			const delay = Math.max(limiter.delay(Date.now()), account.pausedUntil[kind] - Date.now());
			const obstacle = this.obstacleTo(account, request);
			if (!obstacle && delay === 0) return limiter.start(Date.now());

			// A write that waits for the rate limit must not keep a slot from a read.
			this.releaseSlots(1);
			if (obstacle) throw obstacle;
			if (delay > this.longestWaitMs(request)) {
				throw new Problem("BCTRL's rate limit is used up", tooLongToWait(delay));
			}
			await this.pause(delay);
		}
	}

	private obstacleTo(account: AccountState, request: ApiRequest): Problem | undefined {
		if (this.stop?.aborted) return new Problem('The execution was stopped', '');
		return request.deadline ? undefined : (account.refusedWith ?? this.gaveUpWith);
	}

	private releaseSlots(count: number): void {
		const next = this.waitingForSlot.splice(0, count);
		this.freeSlots += count - next.length;
		for (const resume of next) resume();
	}
}
