import type { Wait } from '../../form/waitFields';
import type { Client } from '../../http/client';
import type { ApiRequest } from '../../http/request';
import { hasStatus, Problem } from '../../problem';
import type { Progress } from '../../run/progress';
import { Started, type Connected, type Ends, type Startable } from '../../run/started';
import { firstPoll, waitFor, type Awaitable } from '../../run/waiting';
import {
	hasEnded,
	isBrowser,
	isLive,
	isReady,
	readBrowser,
	readWithLastRun,
	type Browser,
} from './routes';
import { browserUse } from './use';

/** How one kind of browser is started and ended. */
export interface Lifecycle extends Pick<Startable<Browser>, 'end'> {
	start: Pick<ApiRequest, 'path' | 'space' | 'body'>;
	/** The browser's last run before the start, which says nothing about it. */
	oldRunId?: string;
	isNew?: boolean;
}

export interface Starting {
	ends: Ends;
	wait: Wait;
}

/** Gives the browser once it is ready. After a failure, calling it again starts no second one. */
export async function startBrowser(
	owner: Connected,
	{ start, oldRunId, isNew = false, end }: Lifecycle,
	{ ends, wait }: Starting,
	progress: Progress,
): Promise<Browser> {
	const work: Startable<Browser> = {
		...startUp(start.space, oldRunId),
		...{ ends, end, isOne: isBrowser, explain: explainQuota },
		request: { ...start, method: 'POST', query: firstPoll(wait) },
	};
	const { current } = await Started.for(progress, owner, work).run(owner.client, wait);
	if (!isReady(current)) await endBrowser(owner.client, progress);
	const use = browserUse(owner, ifReady(current).id);
	use.isPrivate = isNew;
	use.endsBrowser = ends !== 'whenTold';
	return current;
}

/** Ends the job's browser, and so the calls in it. One that cannot be ended now stays in the register. */
export async function endBrowser(client: Client, { memory }: Progress): Promise<void> {
	const browser = memory.started.findLast(({ work }) => work.noun === 'browser');
	await browser?.end(client);
	if (browser?.isOwned) return;
	for (const each of memory.started) if (each.work.ends === 'byItself') each.release();
}

/** For a browser that someone else has started. */
export async function onceReady(
	client: Client,
	space: string | undefined,
	seen: Browser,
	wait: Wait,
): Promise<Browser> {
	const awaited = startUp(space, isLive(seen) ? undefined : seen.currentRun?.id);
	return ifReady((await waitFor(client, awaited, seen.id, wait, seen)).current);
}

export const startUp = (space?: string, oldRunId?: string): Awaitable<Browser> => ({
	noun: 'browser',
	read: async (client, ref, poll) => await readWithLastRun(client, { space, ref }, poll),
	stateOf: (browser) =>
		browser.currentRun && browser.currentRun.id !== oldRunId
			? { status: 'starting', isOver: isReady(browser) || hasEnded(browser) }
			: { status: 'queued', isOver: false },
	factsOf: (browserId) => ({ browserId }),
	timeoutHint: "BCTRL may be short of browsers. Try again later, or raise 'Timeout'",
});

export const stopping = (space: string | undefined, accepted: Browser): Awaitable<Browser> => ({
	noun: 'browser',
	read: async (client, ref, poll) => await readBrowser(client, { space, ref }, poll),
	stateOf: (current) => ({
		status: 'stopping',
		// Someone may have started it again between two polls.
		isOver: hasEnded(current) || current.currentRun?.id !== accepted.currentRun?.id,
	}),
	factsOf: (browserId) => ({ browserId }),
	timeoutHint: 'BCTRL has accepted the stop. Browser > Get Many shows when it is idle',
});

function ifReady(browser: Browser): Browser {
	if (isReady(browser)) return browser;
	const reason = browser.currentRun?.endReason;
	throw new Problem(
		`The browser did not start${reason ? `: ${reason}` : ', and BCTRL gave no reason'}`,
		'Nothing was done in it, so it is safe to try again',
		{ browserId: browser.id },
	);
}

function explainQuota(problem: Problem): never {
	const isQuota = Boolean(problem.facts.code?.includes('quota')) && hasStatus(problem, 402);
	throw problem.with(
		isQuota &&
			'Browser > Get Many shows which browsers are running. Stop some, or use fewer at once',
	);
}
