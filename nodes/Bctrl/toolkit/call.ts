import type { IDataObject } from 'n8n-workflow';

import { inChosenSubaccount } from '../form/picker';
import { itemValues } from '../form/values';
import type { Wait } from '../form/waitFields';
import { Client } from '../http/client';
import { RUN_LIMITS } from '../http/retries';
import { remembered } from '../memo';
import { quote } from '../parse/scalars';
import { Problem } from '../problem';
import { startTemporary } from '../resources/browser/lifeCycle';
import { locateBrowser } from '../resources/browser/locator';
import {
	invokeTool,
	isBrowserGone,
	needsBrowser,
	takesBrowser,
} from '../resources/toolCall/invoke';
import { callOutput, type CallOutcome } from '../resources/toolCall/output';
import {
	invokeInBrowser,
	invokeInOwnBrowser,
	lifetimeSeconds,
	type PageInvocation,
} from '../resources/toolCall/page';
import { executionOf, isInExecution, type Caller, type RunContext } from '../run/execution';
import { forModel } from '../run/output';
import type { Progress } from '../run/progress';
import { splitPageId, toInput, toolInputOf } from './arguments';
import { readToolkitOptions } from './form';
import { readOffers } from './offers';

const BROWSER_DELETED =
	"This call had a browser of its own, which is now gone with its pages. To keep pages between calls, the workflow's owner must choose a 'Browser' in the BCTRL Toolkit node";

/** Enough for a long conversation. It counts only if n8n never gets to delete the browser. */
const SHORTEST_LIFETIME_SECONDS = 1800;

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
	const toolInput = toolInputOf(args);
	const values = itemValues(context)(0);
	const client = inChosenSubaccount(await Client.open(context, RUN_LIMITS, 0), values);
	const caller = { context, client };
	const { browser, timeoutSeconds, maxResultCharacters } = readToolkitOptions(values);
	const offer = (await readOffers(caller, values)).find((each) => each.name === name);
	if (!offer) throw new Problem(`There is no tool ${quote(name)}`, 'Use another tool');

	const { tool, space } = offer;
	const { rest, pageId } = splitPageId(toolInput, tool);
	const invocation = {
		...{ space, pageId, definition: tool, wait: { timeoutSeconds } },
		tool: { space, ref: tool.id, isName: false },
		input: toInput(rest, tool),
		timeoutHint: 'It may yet take effect, so do not call it again for the same purpose',
	};
	const shown = async (outcome: CallOutcome, warning?: string): Promise<IDataObject> =>
		shortened(
			withWarning((await forModel(callOutput(outcome))).json, warning),
			maxResultCharacters,
		);

	if (browser && takesBrowser(tool)) {
		const { ref } = await locateBrowser(browser, values, client);
		return await shown(await invokeInBrowser(caller, ref, invocation, progress));
	}
	if (!needsBrowser(tool)) return await shown(await invokeTool(caller, invocation, progress));
	if (isInExecution(context))
		return await shown(await invokeInSharedBrowser(caller, invocation, progress));
	// No end of an execution will come, at which to delete it.
	return await shown(await invokeInOwnBrowser(caller, invocation, progress), BROWSER_DELETED);
}

/** Makes a call in the temporary browser that an execution's toolkits share in one Space. */
async function invokeInSharedBrowser(
	caller: Caller,
	invocation: PageInvocation & { wait: Wait },
	progress: Progress<{ browserId: string; hasLostBrowser: boolean }>,
): Promise<CallOutcome> {
	// Retry On Fail must not go on in a new browser before the model knows.
	if (progress.notes.hasLostBrowser) throw browserEnded();
	const { space, wait } = invocation;
	const timeoutSeconds = Math.max(lifetimeSeconds(wait), SHORTEST_LIFETIME_SECONDS);
	const { toolkitBrowsers } = executionOf(caller.context);
	const key = `${caller.client.account}/${space}`;
	const started = remembered(toolkitBrowsers, key, async () => {
		return (await startTemporary(caller, { space, wait }, { timeoutSeconds }, progress)).id;
	});
	// Another call may have replaced it already.
	const forget = (error: unknown): never => {
		if (toolkitBrowsers.get(key) === started) toolkitBrowsers.delete(key);
		throw error;
	};
	const id = await started.catch(forget);
	return await invokeInBrowser(caller, id, invocation, progress).catch((error: unknown) => {
		if (!isBrowserGone(error)) throw error;
		progress.notes = { hasLostBrowser: true };
		return forget(browserEnded());
	});
}

const browserEnded = (): Problem =>
	new Problem(
		'The temporary browser has ended, and its pages are gone',
		'The next call gets a new one. Open the page again first',
	);

function withWarning(output: IDataObject, warning?: string): IDataObject {
	if (!warning) return output;
	return { ...output, warning: [output.warning, warning].filter(Boolean).join('. ') };
}

function shortened(output: IDataObject, limit: number): IDataObject {
	const { result = '' } = output;
	const text = typeof result === 'string' ? result : JSON.stringify(result);
	if (text.length <= limit) return output;
	return withWarning(
		{ ...output, result: text.slice(0, limit).replace(/[\ud800-\udbff]$/, '') },
		`The result was cut: this is the first ${limit} of its ${text.length} characters`,
	);
}
