import type { IDataObject } from 'n8n-workflow';

import { itemValues } from '../form/nodeValues';
import { Client } from '../http/client';
import { RUN_LIMITS } from '../http/retries';
import { quote } from '../parse/scalars';
import { Problem } from '../problem';
import { locateBrowser } from '../resources/browser/locator';
import { invokeTool } from '../resources/toolCall/invoke';
import { callOutput, type CallOutcome } from '../resources/toolCall/output';
import { invokeInBrowser } from '../resources/toolCall/page';
import { needsBrowser, takesBrowser } from '../resources/toolCall/refusals';
import { pageFor } from '../resources/toolCall/whichPage';
import type { Asker } from '../run/asker';
import { isInExecution, type RunContext } from '../run/execution';
import { forModel } from '../run/output';
import type { Progress } from '../run/progress';
import { assertWellFormed, splitPageId, toInput, type Request } from './arguments';
import { readToolkitOptions } from './form';
import { readOffers } from './offers';
import { inTemporaryBrowser } from './temporaryBrowser';

const BROWSER_DELETED =
	"This call had a browser of its own, which is now gone with its pages. To keep pages between calls, the workflow's owner must choose a 'Browser' in the BCTRL Toolkit node";

export interface ModelCall extends Request {
	/** The tool's name as the model knows it. */
	name: unknown;
	asker: Asker;
}

/** Gives what the model is to read, or throws what it is to be told. */
export async function callForModel(
	context: RunContext,
	request: ModelCall,
	progress: Progress,
): Promise<IDataObject> {
	assertWellFormed(request);
	const values = itemValues(context)(0);
	const client = await Client.open(context, RUN_LIMITS, 0);
	const owner = { context, client };
	const { browser, timeoutSeconds, maxResultCharacters } = readToolkitOptions(values);
	const offer = (await readOffers(owner, values)).find(({ name }) => name === request.name);
	if (!offer) throw new Problem(`There is no tool ${quote(request.name)}`, 'Use another tool');

	const { tool, space } = offer;
	const { rest, pageId } = splitPageId(request.toolInput, tool);
	const invocation = {
		tool: { space, ref: tool.id, isName: false },
		definition: tool,
		input: toInput(rest, tool),
		wait: { timeoutSeconds },
		timeoutHint: 'It may yet take effect, so do not call it again for the same purpose',
	};
	async function invokeIn(runtimeId: string): Promise<CallOutcome> {
		const inBrowser = { ...invocation, runtimeId };
		const page = pageFor(owner, inBrowser, { space, asker: request.asker, id: pageId });
		return await invokeInBrowser(owner, inBrowser, page, progress);
	}
	const shown = async (outcome: CallOutcome, warning?: string): Promise<IDataObject> =>
		shortened(
			withWarning((await forModel(callOutput(outcome))).json, warning),
			maxResultCharacters,
		);

	if (browser && takesBrowser(tool)) {
		return await shown(await invokeIn((await locateBrowser(browser, values, client)).ref));
	}
	if (!needsBrowser(tool)) return await shown(await invokeTool(owner, invocation, progress));
	const outcome = await inTemporaryBrowser(
		owner,
		{ space, wait: invocation.wait },
		progress,
		invokeIn,
	);
	return await shown(outcome, isInExecution(context) ? undefined : BROWSER_DELETED);
}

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
