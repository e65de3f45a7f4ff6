import type { Client } from '../../http/client';
import { waitFor } from '../../run/waiting';
import type { Lifecycle } from './ownBrowser';
import { browserPath, BROWSERS, deleteBrowser, isLive, stopBrowser, type Browser } from './routes';
import { startUp } from './startUp';

export const LONGEST_RUN_SECONDS = 3600;

export interface BrowserSettings {
	timeoutSeconds: number;
	stealth?: string;
	recording?: boolean;
	proxy?: { type: 'managed-rotating'; country: string };
}

/** A new browser, which is deleted at its end. If n8n never gets to that, BCTRL's two limits do it. */
export function temporary(space: string | undefined, settings: BrowserSettings): Lifecycle {
	const body = {
		...settings,
		timeoutSeconds: Math.min(settings.timeoutSeconds, LONGEST_RUN_SECONDS),
		expireAfterIdleDays: 1,
		// A screenshot is of the desktop.
		headless: false,
	};
	return {
		start: { method: 'POST', path: BROWSERS, space, body },
		end: async (client, ref) => await deleteBrowser(client, { space, ref }),
	};
}

/** A browser of the user's, which is only stopped. It comes with its last run. */
export function saved(space: string | undefined, idle: Browser): Lifecycle {
	const oldRunId = idle.currentRun?.id;
	return {
		start: { method: 'POST', path: `${browserPath(idle.id)}/start`, space, body: {} },
		oldRunId,
		async end(client, ref, runId) {
			const activity = startUp(client, space, oldRunId);
			const browser = await activity.read(ref, {});
			if (activity.stateOf(browser).status === 'queued') {
				void stopOnceStarted(client, space, ref, oldRunId);
				return;
			}
			// A later run is someone else's.
			const isOurs = runId === undefined || browser.currentRun?.id === runId;
			if (isOurs && isLive(browser)) await stopBrowser(client, { space, ref });
		},
	};
}

/** Only a delete cancels a queued start, so this one is waited for, without holding up the execution. */
async function stopOnceStarted(
	client: Client,
	space: string | undefined,
	ref: string,
	oldRunId?: string,
): Promise<void> {
	try {
		const waiting = { timeoutSeconds: LONGEST_RUN_SECONDS };
		await waitFor(client, startUp(client, space, oldRunId), ref, waiting);
		await stopBrowser(client, { space, ref });
	} catch (error) {
		client.logger.warn(`Could not stop the BCTRL browser ${ref}: ${(error as Error).message}`);
	}
}
