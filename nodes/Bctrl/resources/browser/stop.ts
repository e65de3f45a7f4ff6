import type { INodeProperties } from 'n8n-workflow';

import { eachItem, type Operation } from '../../run/operation';
import { firstPoll, waitFor, type Awaitable } from '../../run/waiting';
import { browserField, browserRef, locateBrowser } from './locator';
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
	plan: eachItem(async ({ values, client, concurrency }) => {
		const chosen = await locateBrowser(values.read(browser, browserRef), values, client);
		const wait = { timeoutSeconds: TIMEOUT_SECONDS, concurrency };
		return {
			changes: chosen.ref,
			wants: chosen.ref,
			async run(progress) {
				const accepted = await (progress.resultId
					? readBrowser(client, chosen)
					: stopBrowser(client, chosen, progress, firstPoll(wait)));
				const awaited = stopping(chosen.space, accepted);
				const { current } = await waitFor(client, awaited, chosen.ref, wait, accepted);
				return { json: { browser: current } };
			},
		};
	}),
};

const stopping = (space: string | undefined, accepted: Browser): Awaitable<Browser> => ({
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
