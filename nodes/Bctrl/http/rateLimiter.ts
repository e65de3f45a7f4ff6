import type { Reply } from './request';

/** How often to ask again while the replies that will tell the allowance are on their way. */
const RECHECK_MS = 20;

/** How long to wait for such a reply, which may be a long poll, before one more request goes. */
const LONGEST_RECHECK_MS = 1000;

/** To be called when a request ends, with the headers of its reply if it got one. */
export type Finish = (now: number, headers?: Reply['headers']) => void;

/** What a reply says of the rate limit. Its headers are 0 when no limit applies. */
export function announcedIn(headers: Reply['headers']): { remaining: number; resetMs: number } {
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
