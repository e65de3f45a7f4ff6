import type { IExecuteFunctions } from 'n8n-workflow';

import { oncePerObject } from '../../memo';
import { Problem } from '../../problem';
import { isInExecution } from '../../run/execution';
import { eachItem, type Operation } from '../../run/operation';
import type { Progress } from '../../run/progress';
import type { Address } from '../../run/reference';
import type { Connected } from '../../run/started';
import { waitFor } from '../../run/waiting';
import { readSpace } from '../space/locator';
import { saved, temporary } from './lifecycles';
import { existingBrowser, locateBrowser } from './locator';
import { isLive, readWithLastRun, type Browser } from './routes';
import { readStartForm, startFields, startOptions } from './startForm';
import { onceReady, startBrowser, stopping, type Starting } from './startUp';
import { browserUse } from './use';

const KEPT_FOR_EDITOR =
	'In a run from the editor, the browser keeps running until its timeout, so that you can try the next steps. Browser > Stop ends it sooner.';
const KEPT_FOR_CLIENT = 'The browser keeps running until its timeout, or until it is stopped';

const STARTED_MEANWHILE = ['browser.already_started', 'runtime.start_in_progress'];

const tellEditorOnce = oncePerObject((context: IExecuteFunctions) =>
	context.addExecutionHints({ message: KEPT_FOR_EDITOR, location: 'outputPane' }),
);

export const start: Operation = {
	resource: 'browser',
	entry: {
		name: 'Start',
		value: 'start',
		action: 'Start browser',
		description: 'Start a temporary or saved browser for the next steps to use',
	},
	fields: startFields,
	options: startOptions,
	plan: eachItem(async (item) => {
		const { values, context, client, concurrency } = item;
		const { ref, stopsWhenDone, settings } = readStartForm(values);
		const chosen = ref === undefined ? undefined : await locateBrowser(ref, values, client);
		const space = chosen ? chosen.space : await readSpace(values, client);
		if (chosen) await existingBrowser(client, chosen);

		const isKeptForClient = stopsWhenDone && !isInExecution(context);
		const isKeptForEditor = stopsWhenDone && context.getMode() === 'manual';
		if (isKeptForEditor) tellEditorOnce(context);
		const isKept = !stopsWhenDone || isKeptForClient || isKeptForEditor;
		const wait = { timeoutSeconds: settings.timeoutSeconds, concurrency };
		const how: Starting = { ends: isKept ? 'whenTold' : 'withExecution', wait };

		const ready = async (progress: Progress): Promise<Browser> =>
			await (chosen
				? startSaved(item, chosen, how, progress)
				: startBrowser(item, temporary(space, settings), how, progress));
		return {
			changes: chosen?.ref,
			run: async (progress) => ({
				json: {
					browser: await ready(progress),
					...(isKeptForClient && { warning: KEPT_FOR_CLIENT }),
				},
			}),
		};
	}),
};

/** Other executions may be starting, using or stopping it at the same time. */
async function startSaved(
	owner: Connected,
	address: Address,
	how: Starting,
	progress: Progress,
): Promise<Browser> {
	const { client } = owner;
	const { space, ref } = address;
	const use = browserUse(owner, ref);
	const seen = await use.betweenStops(async () => await readWithLastRun(client, address));
	if (how.ends === 'whenTold') use.keepRunning();
	if (isLive(seen)) return await onceReady(client, space, seen, how.wait);

	await waitFor(client, stopping(space, seen), ref, how.wait, seen);
	return await startBrowser(owner, saved(space, seen, use), how, progress).catch(async (error) => {
		if (!STARTED_MEANWHILE.includes(Problem.from(error).facts.code ?? '')) throw error;
		return await onceReady(client, space, seen, how.wait);
	});
}
