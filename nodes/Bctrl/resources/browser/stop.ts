import type { INodeProperties } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { eachItem, type Operation } from '../../run/operation';
import { FIRST_POLL_SECONDS, waitFor, type Awaitable } from '../../run/waiting';
import { browserField, browserRef, locateBrowser } from './locator';
import { shownBrowser } from './output';
import { hasEnded, readBrowser, stopBrowser, type Browser } from './routes';

const TIMEOUT_SECONDS = 120;

const browser: INodeProperties = { ...browserField('The browser to stop'), required: true };

export const stop: Operation = {
	resource: 'browser',
	entry: {
		name: 'Stop',
		value: 'stop',
		action: 'Stop browser',
		description: 'Stop a browser, and keep its cookies and logins for its next start',
	},
	fields: [browser],
	plan: eachItem(async ({ values }, { client, concurrency, isForModel }) => {
		const chosen = await locateBrowser(values.read(browser, browserRef), values, client);
		return {
			changes: chosen,
			wants: chosen.ref,
			async run(progress) {
				const accepted = await (progress.resultId
					? readBrowser(client, chosen)
					: stopBrowser(client, chosen, progress, FIRST_POLL_SECONDS));
				const activity = stopping(client, chosen.space, accepted);
				const waiting = { timeoutSeconds: TIMEOUT_SECONDS, concurrency };
				const { current } = await waitFor(client, activity, chosen.ref, waiting, accepted);
				return { json: { browser: shownBrowser(current, isForModel) } };
			},
		};
	}),
};

const stopping = (
	client: Client,
	space: string | undefined,
	accepted: Browser,
): Awaitable<Browser> => ({
	noun: 'browser',
	read: async (ref, settings) => await readBrowser(client, { space, ref }, settings),
	stateOf: (current) => ({
		status: 'stopping',
		// Someone may have started it again between two polls.
		isOver: hasEnded(current) || current.currentRun?.id !== accepted.currentRun?.id,
	}),
	factsOf: (browserId) => ({ browserId }),
	timeoutHint: 'BCTRL has accepted the stop. Browser > Get Many shows when it is idle',
});
