import type { Field } from '../../form/values';
import { eachItem, type Item, type Operation, type Work } from '../../run/operation';
import type { Progress } from '../../run/progress';
import { firstPoll, waitFor } from '../../run/waiting';
import { isTemporary, stopping } from './lifeCycle';
import { browserField, browserRef, locateBrowser } from './locator';
import { deleteBrowser, readBrowser, stopBrowser, type Browser } from './routes';

const TIMEOUT_SECONDS = 120;

const browser: Field = { ...browserField('The browser to stop'), required: true };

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
	async plan(run) {
		// By ID, for the later items that name the same browser.
		const deleted = new Map<string, Browser>();
		return await eachItem(async (item) => await planStop(item, deleted))(run);
	},
};

async function planStop(
	{ values, client, concurrency }: Item,
	deleted: Map<string, Browser>,
): Promise<Work> {
	const chosen = await locateBrowser(values.read(browser, browserRef), values, client);
	const wait = { timeoutSeconds: TIMEOUT_SECONDS, concurrency };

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
}
