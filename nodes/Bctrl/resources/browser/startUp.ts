import type { Client } from '../../http/client';
import { Problem } from '../../problem';
import type { Awaitable } from '../../run/waiting';
import { hasEnded, isReady, readWithLastRun, type Browser } from './routes';

/** @param oldRunId The run from before this start, which says nothing about it. */
export function startUp(client: Client, space?: string, oldRunId?: string): Awaitable<Browser> {
	const hasNewRun = ({ currentRun }: Browser): boolean =>
		currentRun !== null && currentRun.id !== oldRunId;
	return {
		noun: 'browser',
		read: async (ref, settings) => await readWithLastRun(client, { space, ref }, settings),
		stateOf: (browser) =>
			hasNewRun(browser)
				? { status: 'starting', isOver: isReady(browser) || hasEnded(browser) }
				: { status: 'queued', isOver: false },
		factsOf: (browserId) => ({ browserId }),
		timeoutHint: "BCTRL may be short of browsers. Try again later, or raise 'Timeout'",
	};
}

/** For a browser whose start-up is over. */
export function assertReady(browser: Browser): void {
	if (isReady(browser)) return;
	const reason = browser.currentRun?.endReason;
	throw new Problem(
		`The browser did not start${reason ? `: ${reason}` : ', and BCTRL gave no reason'}`,
		'Nothing was done in it, so it is safe to try again',
		{ browserId: browser.id },
	);
}
