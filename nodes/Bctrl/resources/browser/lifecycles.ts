import { randomBytes } from 'node:crypto';

import type { Client } from '../../http/client';
import { Problem } from '../../problem';
import { waitFor } from '../../run/waiting';
import { browserPath, BROWSERS, deleteBrowser, isLive, stopBrowser, type Browser } from './routes';
import { startUp, type Lifecycle } from './startUp';
import type { BrowserUse } from './use';

export const LONGEST_RUN_SECONDS = 3600;

export interface BrowserSettings {
	timeoutSeconds: number;
	stealth?: string;
	recording?: boolean;
	proxy?: { type: 'managed-rotating'; country: string };
}

/** Told by its name, so that a user who renames one in BCTRL keeps it. */
export const isTemporary = ({ name }: Browser): boolean => /^n8n temporary [\da-f]{12}$/.test(name);

/** A new browser, which is deleted at its end. If n8n never gets to that, BCTRL's two limits do it. */
export function temporary(space: string | undefined, settings: BrowserSettings): Lifecycle {
	const body = {
		...settings,
		name: `n8n temporary ${randomBytes(6).toString('hex')}`,
		timeoutSeconds: Math.min(settings.timeoutSeconds, LONGEST_RUN_SECONDS),
		expireAfterIdleDays: 1,
		// A screenshot is of the desktop.
		headless: false,
	};
	return {
		start: { path: BROWSERS, space, body },
		isNew: true,
		end: async (client, ref) => await deleteBrowser(client, { space, ref }),
	};
}

/** A browser of the user's, which is only stopped, by the last execution that uses it. It comes with its last run. */
export function saved(space: string | undefined, idle: Browser, use: BrowserUse): Lifecycle {
	const oldRunId = idle.currentRun?.id;
	const awaited = startUp(space, oldRunId);

	async function stopOurRun(client: Client, lastSeen?: Browser): Promise<void> {
		const browser = await awaited.read(client, idle.id);
		if (awaited.stateOf(browser).status === 'queued') {
			// Only a delete cancels a queued start, so it is waited for without holding up the execution.
			void waitFor(client, awaited, idle.id, { timeoutSeconds: LONGEST_RUN_SECONDS })
				.then(async ({ current }) => await end(client, idle.id, current))
				.catch(() => undefined);
			throw new Problem('Its start is still queued. n8n will try to stop it once it runs', '');
		}
		// A later run is someone else's.
		const isOurs = !lastSeen || browser.currentRun?.id === lastSeen.currentRun?.id;
		if (isOurs && isLive(browser)) await stopBrowser(client, { space, ref: idle.id });
	}
	const end: Lifecycle['end'] = async (client, _id, lastSeen) =>
		await use.stopWhenUnused(client, async (last) => await stopOurRun(last, lastSeen));

	return { start: { path: `${browserPath(idle.id)}/start`, space, body: {} }, oldRunId, end };
}
