import type { Field } from '../../form/values';
import { perClient } from '../../http/client';
import { eachItem, type Operation } from '../../run/operation';
import type { Progress } from '../../run/progress';
import { firstPoll, waitFor } from '../../run/waiting';
import { isTemporary } from './lifecycles';
import { browserField, browserRef, locateBrowser } from './locator';
import { deleteBrowser, readBrowser, stopBrowser, type Browser } from './routes';
import { stopping } from './startUp';

const TIMEOUT_SECONDS = 120;

const browser: Field = { ...browserField('The browser to stop'), required: true };

/** By ID, for the later items that name the same browser. */
const deletedInThisRun = perClient(() => new Map<string, Browser>());

export const stop: Operation = {
	resource: 'browser',
	entry: {
		name: 'Stop',
		value: 'stop',
		action: 'Stop browser',
		description:
			'Stop a browser. A saved one keeps its cookies and logins, and a temporary one is deleted.',
	},
	fields: [browser],
	plan: eachItem(async ({ values, client, concurrency }) => {
		const chosen = await locateBrowser(values.read(browser, browserRef), values, client);
		const wait = { timeoutSeconds: TIMEOUT_SECONDS, concurrency };
		const deleted = deletedInThisRun(client);

		async function stopped(progress: Progress): Promise<Browser> {
			const accepted = await (progress.resultId
				? readBrowser(client, chosen)
				: stopBrowser(client, chosen, progress, firstPoll(wait)));
			const awaited = stopping(chosen.space, accepted);
			return (await waitFor(client, awaited, chosen.ref, wait, accepted)).current;
		}
		return {
			changes: chosen.ref,
			sends: chosen.ref,
			async run(progress: Progress<{ temporaryName: string }>) {
				// An earlier try may have deleted it, and then it cannot be read.
				const name = progress.notes.temporaryName;
				const current: Browser = name
					? { id: chosen.ref, name, status: 'idle', currentRun: null }
					: (deleted.get(chosen.ref) ?? (await stopped(progress)));
				if (!isTemporary(current)) return { json: { browser: current } };

				progress.notes = { temporaryName: current.name };
				if (!deleted.has(chosen.ref)) await deleteBrowser(client, chosen);
				deleted.set(chosen.ref, current);
				return { json: { browser: current, deleted: true } };
			},
		};
	}),
};
