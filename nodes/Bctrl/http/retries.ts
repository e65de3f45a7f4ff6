import type { Problem } from '../problem';
import type { Failure } from './failure';
import { timeLeft, type ApiRequest } from './request';
import { tooLongToWait, type AccountState, type RequestQueue } from './requestQueue';

export type Attempt<T> = { body: T } | Failure;

export interface TimeLimits {
	/** How long a reply may take, beyond a long poll. */
	replyMs: number;
	/** No attempt begins later than this after the first, and no pause is longer. */
	retryMs: number;
	/** How many attempts may fail, if not the usual number. */
	maxFaults?: number;
}

export const RUN_LIMITS: TimeLimits = { replyMs: 30_000, retryMs: 60_000 };

/** What is not ended goes on costing money. */
export const CLEAN_UP_LIMITS: TimeLimits = { ...RUN_LIMITS, maxFaults: Infinity };

/** Someone is looking at the screen. */
export const EDITOR_LIMITS: TimeLimits = { replyMs: 8000, retryMs: 3000 };

const MAX_FAULTS = 6;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 8000;
const SHORTEST_THROTTLE_MS = 100;

/** A run gives up as a whole when a request fails for good after this long without a sound reply. */
const OUTAGE_MS = 20_000;

/** Repeats one account's failed requests, and gives up for the whole run when BCTRL is out of reach. */
export class Retries {
	constructor(
		private readonly queue: RequestQueue,
		private readonly account: AccountState,
		private readonly limits: TimeLimits,
	) {}

	async run<T>(request: ApiRequest, attempt: () => Promise<Attempt<T>>): Promise<T> {
		let since = Date.now();
		for (let faults = 0; ;) {
			const result = await attempt();
			if ('body' in result) {
				this.queue.failingSince = this.queue.gaveUpWith = this.account.refusedWith = undefined;
				return result.body;
			}
			const { problem, isTransient, retryAfterMs } = result;
			if (!isTransient) {
				if (problem.origin.isBctrl) this.queue.failingSince = undefined;
				throw problem;
			}
			this.queue.failingSince ??= Date.now();
			if (problem.facts.httpStatus === 429) {
				this.throttle(request, result);
				since = Date.now();
			} else {
				const waitMs = Math.max(
					retryAfterMs ?? 0,
					Math.min(backoff(++faults), this.limits.retryMs),
				);
				if (!request.deadline) this.assertMayGoOn(problem, faults, since, waitMs);
				await this.queue.pause(Math.min(waitMs, timeLeft(request)));
			}
			if (timeLeft(request) <= 0) throw problem;
		}
	}

	/** A 429 is no fault of the request's, so it may meet any number as long as others get through. */
	private throttle(request: ApiRequest, { problem, retryAfterMs = 1000 }: Failure): void {
		this.queue.throttle(this.account, request, Math.max(retryAfterMs, SHORTEST_THROTTLE_MS));
		if (retryAfterMs > this.queue.longestWaitMs(request))
			throw problem.with(tooLongToWait(retryAfterMs));
		if (!request.deadline && this.failingForMs() > 2 * this.limits.retryMs) {
			throw this.giveUp(problem);
		}
	}

	private assertMayGoOn(problem: Problem, faults: number, since: number, waitMs: number): void {
		const { retryMs, maxFaults = MAX_FAULTS } = this.limits;
		if (waitMs > retryMs) throw problem.with(tooLongToWait(waitMs));
		if (faults < maxFaults && Date.now() - since < retryMs) return;
		if (this.failingForMs() >= OUTAGE_MS) throw this.giveUp(problem);
		throw problem.with(faults > 1 && `Gave up after ${faults} attempts`);
	}

	private giveUp(problem: Problem): Problem {
		const seconds = Math.round(this.failingForMs() / 1000);
		const hint = `No request got through for ${seconds} seconds, so the node gave up on all remaining items`;
		return (this.queue.gaveUpWith ??= problem.with(hint));
	}

	private failingForMs(): number {
		return Date.now() - (this.queue.failingSince ?? Date.now());
	}
}

/** Doubles with each attempt; the jitter keeps parallel items from returning together. */
const backoff = (attempt: number): number =>
	Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
