import type { IDataObject } from 'n8n-workflow';

import { itemValues } from '../form/nodeValues';
import { Client } from '../http/client';
import { RUN_LIMITS } from '../http/retries';
import { quote } from '../parse/scalars';
import { Problem } from '../problem';
import { locateBrowser } from '../resources/browser/locator';
import { invokeTool } from '../resources/toolCall/invoke';
import { callOutput, type CallOutcome } from '../resources/toolCall/output';
import { needsBrowser, takesBrowser } from '../resources/toolCall/refusals';
import { isInExecution, type RunContext } from '../run/execution';
import { forModel } from '../run/output';
import type { Progress } from '../run/progress';
import { assertWellFormed, toInput, type Request } from './arguments';
import { readToolkitOptions } from './form';
import { readOffers } from './offers';
import { SharedBrowser, sharedBrowser } from './sharedBrowser';

const BROWSER_DELETED =
	"This call had a browser of its own, which is now gone with its pages. To keep pages between calls, the workflow's owner must choose a 'Browser' in the BCTRL Toolkit node";

export interface ModelCall extends Request {
	/** The tool's name as the model knows it. */
	name: unknown;
}

/** Gives what the model is to read, or throws what it is to be told. */
export async function callForModel(
	context: RunContext,
	itemIndex: number,
	request: ModelCall,
	progress: Progress,
): Promise<IDataObject> {
	// First, as a stray argument could stand in for a field that the node's expressions read.
	assertWellFormed(request);
	const values = itemValues(context)(itemIndex);
	const client = await Client.open(context, RUN_LIMITS, itemIndex);
	const owner = { context, client };
	const { browser, timeoutSeconds, maxResultCharacters } = readToolkitOptions(values);
	const offer = (await readOffers(owner, values)).find(({ name }) => name === request.name);
	if (!offer) throw new Problem(`There is no tool ${quote(request.name)}`, 'Use another tool');

	const { tool, space } = offer;
	const invocation = {
		tool: { space, ref: tool.id, isName: false },
		definition: tool,
		input: toInput(request.toolInput, tool),
		wait: { timeoutSeconds },
		timeoutHint: 'It may yet take effect, so do not call it again for the same purpose',
	};
	const call = { invocation, progress, itemKey: request.itemKey };
	const shown = async (outcome: CallOutcome, warning?: string): Promise<IDataObject> =>
		shortened(
			withWarning((await forModel(callOutput(outcome))).json, warning),
			maxResultCharacters,
		);

	const chosen =
		browser && takesBrowser(tool) ? await locateBrowser(browser, values, client) : undefined;
	if (!chosen && !needsBrowser(tool))
		return await shown(await invokeTool(owner, invocation, progress));
	if (chosen ?? isInExecution(context)) {
		return await shown(await sharedBrowser(context, space, chosen?.ref).invoke(owner, call));
	}
	// No end of an execution will come, at which to delete it.
	const own = new SharedBrowser();
	const outcome = await own.invoke(owner, call).finally(async () => await own.end(client));
	return await shown(outcome, BROWSER_DELETED);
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
