import type { IDataObject } from 'n8n-workflow';

import { inChosenSubaccount } from '../form/picker';
import { itemValues } from '../form/values';
import { Client } from '../http/client';
import { RUN_LIMITS } from '../http/retries';
import { Problem, quote } from '../problem';
import { LONGEST_RUN_SECONDS, startTemporary } from '../resources/browser/lifeCycle';
import { locateBrowser } from '../resources/browser/locator';
import { callOutput } from '../resources/toolCall/output';
import { invoke } from '../resources/toolCall/page';
import { needsBrowser, takesBrowser } from '../resources/toolCall/pageTools';
import { executionOf, isInExecution } from '../run/execution';
import type { RunContext } from '../run/internals';
import { forModel } from '../run/output';
import type { Progress } from '../run/progress';
import { readArguments } from './arguments';
import { readToolkitOptions } from './form';
import { readOffers } from './offers';

const BROWSER_DELETED =
	"This call's browser is now gone with its pages. To keep them, the workflow's owner must choose a 'Browser'";

/**
 * Gives what the model is to read, or throws what it is to be told.
 * @param name The tool's name as the model knows it.
 */
export async function callForModel(
	context: RunContext,
	name: unknown,
	args: IDataObject,
	progress: Progress,
): Promise<IDataObject> {
	const values = itemValues(context)(0);
	const client = inChosenSubaccount(await Client.open(context, RUN_LIMITS, 0), values);
	const caller = { context, client };
	const { browser, timeoutSeconds, maxResultCharacters: most } = readToolkitOptions(values);
	const offer = (await readOffers(caller, values)).find((each) => each.name === name);
	if (!offer) throw new Problem(`There is no tool ${quote(name)}`, 'Use another tool');

	const { tool, space } = offer;
	const { input, pageId } = readArguments(args, tool);
	const wait = { timeoutSeconds };
	let browserId: string | undefined;
	if (browser && takesBrowser(tool)) {
		browserId = (await locateBrowser(browser, values, client)).ref;
	} else if (needsBrowser(tool) && isInExecution(context)) {
		// An execution's toolkits share one in each Space, until the execution's end deletes it.
		const settings = { timeoutSeconds: LONGEST_RUN_SECONDS };
		const start = () => startTemporary(caller, { space, wait }, settings, progress);
		browserId = (await executionOf(context).once(['browser', client.account, space], start)).id;
	}
	const invocation = {
		input,
		pageId,
		wait,
		space,
		browserId,
		definition: tool,
		tool: { space, ref: tool.id },
		timeoutHint: 'It may yet take effect, so do not call it again for the same purpose',
	};
	const { json } = await forModel(callOutput(await invoke(caller, invocation, progress)));
	if (!browserId && needsBrowser(tool)) warn(json, BROWSER_DELETED);

	const { result = '' } = json;
	const text = typeof result === 'string' ? result : JSON.stringify(result);
	if (text.length > most) {
		json.result = text.slice(0, most).replace(/[\ud800-\udbff]$/, '');
		warn(json, `The result was cut: this is the first ${most} of its ${text.length} characters`);
	}
	return json;
}

function warn(output: IDataObject, warning: string): void {
	output.warning = [output.warning, warning].filter(Boolean).join('. ');
}
