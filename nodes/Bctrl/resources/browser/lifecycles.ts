import { Problem } from '../../problem';
import { waitFor } from '../../run/waiting';
import { browserPath, BROWSERS, deleteBrowser, isLive, stopBrowser, type Browser } from './routes';
import { startUp, type Lifecycle } from './startUp';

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
		start: { path: BROWSERS, space, body },
		end: async (client, ref) => await deleteBrowser(client, { space, ref }),
	};
}

/** A browser of the user's, which is only stopped. It comes with its last run. */
export function saved(space: string | undefined, idle: Browser): Lifecycle {
	const oldRunId = idle.currentRun?.id;
	const awaited = startUp(space, oldRunId);
	return {
		start: { path: `${browserPath(idle.id)}/start`, space, body: {} },
		oldRunId,
		async end(client, ref, lastSeen) {
			const browser = await awaited.read(client, ref);
			const stop = async (): Promise<unknown> => await stopBrowser(client, { space, ref });
			if (awaited.stateOf(browser).status === 'queued') {
				// Only a delete cancels a queued start, so it is waited for without holding up the execution.
				const wait = { timeoutSeconds: LONGEST_RUN_SECONDS };
				void waitFor(client, awaited, ref, wait)
					.then(stop)
					.catch(() => undefined);
				throw new Problem('Its start is still queued. n8n will try to stop it once it runs', '');
			}
			// A later run is someone else's.
			const isOurs = !lastSeen || browser.currentRun?.id === lastSeen.currentRun?.id;
			if (isOurs && isLive(browser)) await stop();
		},
	};
}
