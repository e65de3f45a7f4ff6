import type { Field } from '../../form/values';
import type { Client } from '../../http/client';
import { eachItem, type Operation } from '../../run/operation';
import type { Output } from '../../run/output';
import type { Progress } from '../../run/progress';
import type { Address } from '../../run/reference';
import { firstPoll, waitFor } from '../../run/waiting';
import { isTemporary, stopping } from './lifeCycle';
import { browserField, browserRef, locateBrowser } from './locator';
import { deleteBrowser, readBrowser, stopBrowser, type Browser } from './routes';

const WAIT = { timeoutSeconds: 120 };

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
		// Items that name one browser share its stop, as a deleted one cannot be stopped again.
		const outputs = new Map<string, Output>();
		return eachItem(async ({ values, client }) => {
			const chosen = await locateBrowser(values.read(browser, browserRef), values, client);
			return {
				changes: chosen.ref,
				sends: chosen.ref,
				async run(progress) {
					const output = outputs.get(chosen.ref) ?? (await stopOne(client, chosen, progress));
					outputs.set(chosen.ref, output);
					return output;
				},
			};
		})(run);
	},
};

async function stopOne(
	client: Client,
	chosen: Address,
	progress: Progress<{ temporaryName: string }>,
): Promise<Output> {
	// An earlier try may have deleted it, and then it cannot be read.
	const { temporaryName: name = '' } = progress.notes;
	let browser: Browser = { id: chosen.ref, name, status: 'idle', currentRun: null };
	if (!name) {
		const accepted = await (progress.resultId
			? readBrowser(client, chosen)
			: stopBrowser(client, chosen, progress, firstPoll(WAIT)));
		browser = await waitFor(client, stopping(accepted), chosen, WAIT, accepted);
	}
	if (!isTemporary(browser)) return { json: { browser } };
	progress.notes = { temporaryName: browser.name };
	await deleteBrowser(client, chosen);
	return { json: { browser, deleted: true } };
}
