/** No request is held back longer than this. */
export const LONGEST_WAIT_MS = 60_000;

/** How long a limit that was guessed from refusals is believed. */
const GUESS_LIFETIME_MS = 15_000;

const RECHECK_MS = 20;

interface Limit {
	quota: number;
	windowMs: number;
}

/**
 * Says when the next request may start under a rate limit.
 *
 * A request holds one of the quota's places until a full window after its reply. That is within
 * the limit wherever the server's windows begin, which its whole-second headers cannot tell.
 */
export class Pacer {
	private inFlight = 0;
	private readonly acceptedAt: number[] = [];
	private pausedUntil = -Infinity;
	private announced?: Limit;
	private guessed?: Limit & { until: number };

	/** Milliseconds to wait before asking again; 0 when a request may start. */
	delay(now: number): number {
		if (this.guessed && this.guessed.until <= now) this.guessed = undefined;
		return Math.max(
			0,
			this.pausedUntil - now,
			this.delayUnder(this.announced, now),
			Math.min(this.delayUnder(this.guessed, now), 1000),
		);
	}

	start(): void {
		this.inFlight++;
	}

	finish(): void {
		this.inFlight--;
	}

	/** Any reply but a 429. */
	accepted(now: number, headers: Record<string, string | undefined>): void {
		this.acceptedAt.push(now);
		if (this.guessed && now < this.pausedUntil) this.guessed.quota++;

		// The headers are 0 when no limit applies.
		const quota = Number(headers['ratelimit-limit']);
		const resetMs = Number(headers['ratelimit-reset']) * 1000;
		if (quota > 0 && resetMs > 0 && resetMs <= LONGEST_WAIT_MS) {
			this.announced = { quota, windowMs: Math.max(resetMs, this.announced?.windowMs ?? 0) };
		}
	}

	refused(now: number, waitMs: number): void {
		if (waitMs > LONGEST_WAIT_MS) return;
		// One pause may be a blip. A second soon after is a limit of about what just got through.
		if (now >= this.pausedUntil && now < this.pausedUntil + 2 * GUESS_LIFETIME_MS) {
			const older = this.acceptedAt.findLastIndex((time) => time <= now - waitMs);
			const quota = this.acceptedAt.length - 1 - older;
			const until = this.guessed?.until ?? now + GUESS_LIFETIME_MS;
			this.guessed = quota > 0 ? { quota, windowMs: waitMs, until } : undefined;
		}
		this.pausedUntil = Math.max(this.pausedUntil, now + waitMs);
	}

	private delayUnder(limit: Limit | undefined, now: number): number {
		if (!limit) return 0;
		const places = limit.quota - this.inFlight;
		if (places <= 0) return RECHECK_MS;
		return (this.acceptedAt.at(-places) ?? -Infinity) + limit.windowMs - now;
	}
}
