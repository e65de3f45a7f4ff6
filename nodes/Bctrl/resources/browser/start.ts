import { isInExecution } from '../../run/execution';
import { eachItem, type Operation } from '../../run/operation';
import { readSpace } from '../space/locator';
import { startSaved, startTemporary, type Starting } from './lifeCycle';
import { locateBrowser } from './locator';
import { readBrowser } from './routes';
import { readStartForm, startFields, startOptions } from './startForm';

const KEPT_FOR_EDITOR =
	'In a run from the editor, the browser keeps running until its timeout, so that you can try the next steps. Browser > Stop ends it sooner.';
const KEPT_FOR_CLIENT = 'The browser keeps running until its timeout, or until it is stopped';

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
	async plan(run) {
		const { context } = run;
		const isInEditor = context.getMode() === 'manual';
		let hasHint = false;
		return await eachItem(async (item) => {
			const { values, client, concurrency } = item;
			const { ref, stopsWhenDone, settings } = readStartForm(values);
			const chosen = ref === undefined ? undefined : await locateBrowser(ref, values, client);
			if (chosen) await client.once(readBrowser, chosen);

			const isKeptForClient = stopsWhenDone && !isInExecution(context);
			if (stopsWhenDone && isInEditor && !hasHint) {
				context.addExecutionHints({ message: KEPT_FOR_EDITOR, location: 'outputPane' });
				hasHint = true;
			}
			const how: Starting = {
				space: chosen ? chosen.space : await readSpace(values, client),
				wait: { timeoutSeconds: settings.timeoutSeconds, concurrency },
				outlastsExecution: !stopsWhenDone || isKeptForClient || isInEditor,
			};
			return {
				changes: chosen?.ref,
				async run(progress) {
					const browser = await (chosen
						? startSaved(item, how, chosen.ref, progress)
						: startTemporary(item, how, settings, progress));
					return { json: { browser, ...(isKeptForClient && { warning: KEPT_FOR_CLIENT }) } };
				},
			};
		})(run);
	},
};
