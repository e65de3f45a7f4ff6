import { oncePerObject, remembered } from '../../memo';
import { unlessMissing } from '../../problem';
import { isInExecution } from '../../run/execution';
import { eachItem, type Operation, type Run } from '../../run/operation';
import type { Progress } from '../../run/retryRecord';
import { waitFor, type Waiting } from '../../run/waiting';
import { readSpace } from '../space/locator';
import { saved, temporary } from './lifecycles';
import { existingBrowser, locateBrowser } from './locator';
import { shownBrowser } from './output';
import { OwnBrowser } from './ownBrowser';
import { isLive, isReady, readBrowser, readWithLastRun } from './routes';
import type { Browser, BrowserRef } from './routes';
import { readStartForm, startFields, startOptions } from './startForm';
import { assertReady, startUp } from './startUp';

const KEPT_FOR_EDITOR =
	'In a run from the editor, the browser keeps running until its timeout, so that you can try the next steps. Browser > Stop ends it sooner.';
const KEPT_FOR_CLIENT = 'The browser keeps running until its timeout, or until it is stopped';

/** What a job has started, for its next try under Retry On Fail. */
const ownBrowsers = new WeakMap<Progress, OwnBrowser>();

const tellEditorOnce = oncePerObject(({ context }: Run) =>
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
	plan: eachItem(async ({ values }, run) => {
		const { context, client, concurrency, isForModel } = run;
		const { ref, stopsWhenDone, settings } = readStartForm(values);
		const chosen = ref === undefined ? undefined : await locateBrowser(ref, values, client);
		const space = chosen ? chosen.space : await readSpace(values, client);
		const waiting = { timeoutSeconds: settings.timeoutSeconds, concurrency };
		if (chosen) await existingBrowser(client, chosen);

		async function startTemporary(progress: Progress): Promise<Browser> {
			const kept = await keptByEarlierExecution(run, space, progress);
			const create = (): OwnBrowser => new OwnBrowser(context, client, temporary(space, settings));
			return kept ?? (await remembered(ownBrowsers, progress, create).start(client, waiting));
		}

		return {
			changes: chosen,
			async run(progress) {
				const browser = await (chosen
					? startSaved(run, chosen, waiting, progress)
					: startTemporary(progress));
				const json = { browser: shownBrowser(browser, isForModel) };
				const own = ownBrowsers.get(progress);
				const isFromEditor = context.getMode() === 'manual';
				if (!own || (stopsWhenDone && !isFromEditor && isInExecution(context))) return { json };

				own.keep();
				progress.resultId = browser.id;
				if (!stopsWhenDone) return { json };
				if (!isInExecution(context)) return { json: { ...json, warning: KEPT_FOR_CLIENT } };
				tellEditorOnce(run);
				return { json };
			},
		};
	}),
};

async function startSaved(
	{ context, client }: Run,
	which: BrowserRef,
	waiting: Waiting,
	progress: Progress,
): Promise<Browser> {
	const earlier = ownBrowsers.get(progress);
	if (earlier?.mayBeStarted) return await earlier.start(client, waiting);
	ownBrowsers.delete(progress);

	const browser = await readWithLastRun(client, which);
	if (isLive(browser)) {
		const activity = startUp(client, which.space);
		const { current } = await waitFor(client, activity, browser.id, waiting, browser);
		assertReady(current);
		return current;
	}
	const own = new OwnBrowser(context, client, saved(which.space, browser));
	ownBrowsers.set(progress, own);
	return await own.start(client, waiting);
}

async function keptByEarlierExecution(
	{ client }: Run,
	space: string | undefined,
	{ resultId: ref }: Progress,
): Promise<Browser | undefined> {
	const browser = ref && (await readBrowser(client, { space, ref }).catch(unlessMissing));
	return browser && isReady(browser) ? browser : undefined;
}
