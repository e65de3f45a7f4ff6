import type { JsonObject } from 'n8n-workflow';

import type { Wait } from '../../form/waitFields';
import { isObject } from '../../json';
import { quote } from '../../parse/scalars';
import { Problem } from '../../problem';
import { Progress } from '../../run/progress';
import type { Connected } from '../../run/started';
import { temporary } from '../browser/lifecycles';
import { endBrowser, startBrowser } from '../browser/startUp';
import { invokeTool, type Invocation } from './invoke';
import type { CallOutcome } from './output';
import { isBrowserGone } from './refusals';

/** A call that is made on a page. Without a `runtimeId`, it gets a browser of its own. */
export interface PageInvocation extends Invocation {
	page: { url: string; space?: string };
	wait: Wait;
}

type PageProgress = Progress<{ browserId: string }>;

/** The start-up, the page and the call may each take the whole timeout. */
export const lifetimeSeconds = ({ timeoutSeconds }: Wait): number => 3 * timeoutSeconds + 60;

export async function invokeOnPage(
	owner: Connected,
	invocation: PageInvocation,
	progress: PageProgress,
): Promise<CallOutcome> {
	const { page, runtimeId, wait } = invocation;
	if (runtimeId) return await openAndInvoke(owner, invocation, progress, async () => runtimeId);

	const lifecycle = temporary(page.space, { timeoutSeconds: lifetimeSeconds(wait) });
	const timeoutHint = "Its temporary browser is deleted, which ends it. Raise 'Timeout'";
	try {
		return await openAndInvoke(owner, { ...invocation, timeoutHint }, progress, async () => {
			return (await startBrowser(owner, lifecycle, { ends: 'withNode', wait }, progress)).id;
		});
	} finally {
		// After a request that got no answer, the next try goes on in the same browser.
		if (progress.doubt !== 'unanswered') await endBrowser(owner.client, progress);
	}
}

async function openAndInvoke(
	owner: Connected,
	invocation: PageInvocation,
	progress: PageProgress,
	getBrowserId: () => Promise<string>,
): Promise<CallOutcome> {
	const invoke = async (): Promise<CallOutcome> =>
		await invokeTool(owner, { ...invocation, runtimeId: progress.notes.browserId }, progress);
	const mayBeMade = (): boolean => Boolean(progress.resultId ?? progress.doubt);
	if (mayBeMade()) {
		// An earlier try made the call, unless it never arrived and its browser is gone.
		const earlier = await invoke().catch((error: unknown) => {
			if (mayBeMade() || !isBrowserGone(error)) throw error;
		});
		if (earlier) return earlier;
	}
	const browserId = await getBrowserId();
	await openPage(owner, { ...invocation, runtimeId: browserId });
	progress.notes = { browserId };
	return await invoke();
}

/** Done before each new call, as the browser may show something else since an earlier try. */
async function openPage(owner: Connected, invocation: PageInvocation): Promise<void> {
	const { url, space } = invocation.page;
	try {
		const { result } = await prepare(owner, invocation, space, 'browser.pages.open', { url });
		if (isObject(result) && result.active === false) {
			await activatePage(owner, invocation, space, String(result.id));
		}
	} catch (error) {
		throw notOpened(url, Problem.from(error));
	}
}

/** Brings a page to the front of the browser that a call is about to use. */
export async function activatePage(
	owner: Connected,
	before: Invocation,
	space: string | undefined,
	pageId: string,
): Promise<void> {
	await prepare(owner, before, space, 'browser.pages.activate', { pageId });
}

async function prepare(
	owner: Connected,
	{ runtimeId, wait, timeoutHint }: Invocation,
	space: string | undefined,
	builtIn: string,
	input: JsonObject,
): Promise<CallOutcome> {
	const tool = { space, ref: builtIn, isName: true };
	const step = { tool, input, runtimeId, wait, timeoutHint, isRepeatable: true };
	return await invokeTool(owner, step, new Progress());
}

const notOpened = (url: string, { message, hint, facts, origin }: Problem): Problem =>
	new Problem(`'Page URL' ${quote(url)} could not be opened. ${message}`, hint, facts, origin);
