import { randomBytes } from 'node:crypto';

import type { Wait } from '../../form/waitFields';
import type { Client } from '../../http/client';
import { Problem } from '../../problem';
import type { Caller } from '../../run/execution';
import type { Progress } from '../../run/progress';
import { Started, type Startable } from '../../run/started';
import { firstPoll, waitFor, type Awaitable } from '../../run/waiting';
import {
	browserPath,
	BROWSERS,
	deleteBrowser,
	hasEnded,
	isBrowser,
	isLive,
	isReady,
	readBrowser,
	readWithLastRun,
	stopBrowser,
	type Browser,
} from './routes';
import { BrowserUse } from './use';

export const LONGEST_RUN_SECONDS = 3600;

const STARTED_MEANWHILE = ['browser.already_started', 'runtime.start_in_progress'];

export interface BrowserSettings {
	timeoutSeconds: number;
	stealth?: string;
	recording?: boolean;
	proxy?: { type: string; country: string };
}

type End = Startable<Browser>['end'];

/** Known by its name, so that a user who renames one in BCTRL keeps it. */
export const isTemporary = ({ name }: Browser): boolean => /^n8n temporary [\da-f]{12}$/.test(name);

/** Where a browser starts, and how long to wait for that. */
interface Starting {
	space?: string;
	wait: Wait;
	outlastsExecution?: boolean;
}

/** A new browser, which is deleted at its end. If n8n never gets to that, BCTRL's two limits do it. */
export async function startTemporary(
	caller: Caller,
	how: Starting,
	settings: BrowserSettings,
	progress: Progress,
): Promise<Browser> {
	const body = {
		...settings,
		name: `n8n temporary ${randomBytes(6).toString('hex')}`,
		timeoutSeconds: Math.min(settings.timeoutSeconds, LONGEST_RUN_SECONDS),
		expireAfterIdleDays: 1,
		// A screenshot is of the desktop.
		headless: false,
	};
	const browser = await start(caller, how, { path: BROWSERS, body, end: deleteBrowser }, progress);
	const use = BrowserUse.of(caller, browser.id);
	use.isPrivate = true;
	use.deletesBrowser = !how.outlastsExecution;
	return browser;
}

/** A browser of the user's. Other executions may be starting, using or stopping it, and the last one stops it. */
export async function startSaved(
	caller: Caller,
	how: Starting,
	ref: string,
	progress: Progress,
): Promise<Browser> {
	const { client } = caller;
	const { space, wait } = how;
	const address = { space, ref };
	const use = BrowserUse.of(caller, ref);
	const seen = await use.locked(() => readWithLastRun(client, address));
	if (how.outlastsExecution) use.keepRunning();
	const oldRunId = isLive(seen) ? undefined : seen.currentRun?.id;
	const startedByOther = async (): Promise<Browser> =>
		ifReady(await waitFor(client, startUp(oldRunId), address, wait, seen));
	if (isLive(seen)) return startedByOther();

	async function stopOurRun(client: Client, lastSeen?: Browser): Promise<void> {
		const browser = await readWithLastRun(client, address);
		// Only a delete cancels a queued start.
		if (isQueued(browser, oldRunId))
			throw new Problem('Its start is still queued. Stop it once it runs', '');
		// A later run is someone else's.
		const isOurs = !lastSeen || browser.currentRun?.id === lastSeen.currentRun?.id;
		if (isOurs && isLive(browser)) await stopBrowser(client, address);
	}
	const end: End = (client, _address, lastSeen) =>
		use.stopWhenUnused(client, (last) => stopOurRun(last, lastSeen));

	await waitFor(client, stopping(seen), address, wait, seen);
	const request = { path: `${browserPath(ref)}/start`, body: {}, end, oldRunId };
	return start(caller, how, request, progress).catch(async (error: unknown) => {
		if (!STARTED_MEANWHILE.includes(Problem.from(error).facts.code ?? '')) throw error;
		return startedByOther();
	});
}

/** Gives the browser once it is ready. After a failure, calling it again starts no second one. */
async function start(
	caller: Caller,
	{ space, wait, outlastsExecution = false }: Starting,
	{ path, body, end, oldRunId }: { path: string; body: object; end: End; oldRunId?: string },
	progress: Progress,
): Promise<Browser> {
	const current = await Started.for(progress, caller, {
		...startUp(oldRunId),
		endsByItself: false,
		outlastsExecution,
		end,
		isOne: isBrowser,
		request: { method: 'POST', path, space, body, query: firstPoll(wait) },
	}).run(caller.client, wait);
	if (!isReady(current)) await endBrowser(caller.client, progress);
	return ifReady(current);
}

/** Ends the job's browser, and so the calls in it. If that fails, the execution's clean-up tries again. */
export async function endBrowser(client: Client, { memory }: Progress): Promise<void> {
	const browser = memory.started.findLast(({ endsByItself }) => !endsByItself);
	await browser?.end(client).catch(() => undefined);
	if (browser && !browser.isReleased) return;
	for (const each of memory.started) if (each.endsByItself) each.release();
}

/** @param oldRunId The browser's last run before the start, which says nothing about it. */
const isQueued = ({ currentRun }: Browser, oldRunId?: string) =>
	!currentRun || currentRun.id === oldRunId;

const startUp = (oldRunId?: string): Awaitable<Browser> => ({
	noun: 'browser',
	key: 'browser',
	read: readWithLastRun,
	stateOf: (browser) =>
		isQueued(browser, oldRunId)
			? { status: 'queued', isOver: false }
			: { status: 'starting', isOver: isReady(browser) || hasEnded(browser) },
	timeoutHint: "BCTRL may be short of browsers. Try again later, or raise 'Timeout'",
});

export const stopping = (accepted: Browser): Awaitable<Browser> => ({
	noun: 'browser',
	key: 'browser',
	read: readBrowser,
	stateOf: (current) => ({
		status: 'stopping',
		// Someone may have started it again between two polls.
		isOver: hasEnded(current) || current.currentRun?.id !== accepted.currentRun?.id,
	}),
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
