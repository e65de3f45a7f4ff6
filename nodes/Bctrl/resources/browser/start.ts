import type { IExecuteFunctions } from 'n8n-workflow';

import { oncePerObject } from '../../memo';
import { isInExecution } from '../../run/execution';
import { eachItem, type Operation } from '../../run/operation';
import type { Progress } from '../../run/progress';
import { readSpace } from '../space/locator';
import { saved, temporary } from './lifecycles';
import { existingBrowser, locateBrowser } from './locator';
import { isLive, readWithLastRun, type Browser } from './routes';
import { readStartForm, startFields, startOptions } from './startForm';
import { onceReady, startBrowser } from './startUp';

const KEPT_FOR_EDITOR =
	'In a run from the editor, the browser keeps running until its timeout, so that you can try the next steps. Browser > Stop ends it sooner.';
const KEPT_FOR_CLIENT = 'The browser keeps running until its timeout, or until it is stopped';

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

		async function ready(progress: Progress): Promise<Browser> {
			const existing = chosen && (await readWithLastRun(client, chosen));
			if (existing && isLive(existing)) return await onceReady(client, space, existing, wait);
			const lifecycle = existing ? saved(space, existing) : temporary(space, settings);
			const ends = isKept ? 'whenTold' : 'withExecution';
			return await startBrowser(item, lifecycle, { ends, wait }, progress);
		}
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
