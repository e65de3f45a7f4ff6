import type { JsonObject } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { newWriteRecord } from '../../http/writeRecord';
import { isObject } from '../../json';
import { remembered } from '../../memo';
import { quote } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Run } from '../../run/operation';
import type { Progress } from '../../run/retryRecord';
import type { Waiting } from '../../run/waiting';
import { temporary } from '../browser/lifecycles';
import { OwnBrowser } from '../browser/ownBrowser';
import { invokeTool, type Invocation } from './invoke';
import type { CallOutcome } from './output';
import { isBrowserGone } from './refusals';

/** A call that is made on a page. Without a `runtimeId`, it gets a browser of its own. */
export interface PageInvocation extends Invocation {
	page: { url: string; space?: string };
	waiting: Waiting;
}

/** The start-up, the page and the call may each take the whole timeout. */
export const lifetimeSeconds = ({ timeoutSeconds }: Waiting): number => 3 * timeoutSeconds + 60;

/** A job's temporary browser, for its next try under Retry On Fail. */
const ownBrowsers = new WeakMap<Progress, OwnBrowser>();

export async function invokeOnPage(
	{ context, client }: Run,
	invocation: PageInvocation,
	progress: Progress,
): Promise<CallOutcome> {
	const { page, runtimeId, waiting } = invocation;
	if (runtimeId) return await openAndInvoke(client, invocation, progress, async () => runtimeId);

	const settings = { timeoutSeconds: lifetimeSeconds(waiting) };
	const own = remembered(ownBrowsers, progress, () => {
		return new OwnBrowser(context, client, temporary(page.space, settings));
	});
	const timeoutHint = "Its temporary browser is deleted, which ends it. Raise 'Timeout'";
	try {
		return await openAndInvoke(client, { ...invocation, timeoutHint }, progress, async () => {
			return (await own.start(client, waiting)).id;
		});
	} finally {
		// After a request that got no answer, the next try goes on in the same browser.
		const isInDoubt = progress.doubt === 'unanswered' || own.id === undefined;
		if (!isInDoubt || !context.getNode().retryOnFail) await own.end();
	}
}

async function openAndInvoke(
	client: Client,
	invocation: PageInvocation,
	progress: Progress,
	getBrowserId: () => Promise<string>,
): Promise<CallOutcome> {
	const invoke = async (): Promise<CallOutcome> => {
		const runtimeId = String(progress.notes?.browserId);
		return await invokeTool(client, { ...invocation, runtimeId }, progress);
	};
	if (progress.resultId ?? progress.doubt) {
		// An earlier try made the call, unless it never arrived and its browser is gone.
		const earlier = await invoke().catch((error: unknown) => {
			if (!isBrowserGone(error)) throw error;
		});
		if (earlier) return earlier;
	}
	const browserId = await getBrowserId();
	await openPage(client, { ...invocation, runtimeId: browserId });
	progress.notes = { browserId };
	return await invoke();
}

/** Done before each new call, as the browser may show something else since an earlier try. */
async function openPage(client: Client, invocation: PageInvocation): Promise<void> {
	const { url, space } = invocation.page;
	try {
		const { result } = await prepare(client, invocation, space, 'browser.pages.open', { url });
		if (isObject(result) && result.active === false) {
			await activatePage(client, invocation, space, String(result.id));
		}
	} catch (error) {
		throw notOpened(url, Problem.from(error));
	}
}

/** Brings a page to the front of the browser that a call is about to use. */
export async function activatePage(
	client: Client,
	before: Invocation,
	space: string | undefined,
	pageId: string,
): Promise<void> {
	await prepare(client, before, space, 'browser.pages.activate', { pageId });
}

async function prepare(
	client: Client,
	{ runtimeId, waiting, timeoutHint }: Invocation,
	space: string | undefined,
	builtIn: string,
	input: JsonObject,
): Promise<CallOutcome> {
	const tool = { space, ref: builtIn, isName: true };
	const step = { tool, input, runtimeId, waiting, timeoutHint, isRepeatable: true };
	return await invokeTool(client, step, newWriteRecord());
}

const notOpened = (url: string, { message, hint, facts, origin }: Problem): Problem =>
	new Problem(`'Page URL' ${quote(url)} could not be opened. ${message}`, hint, facts, origin);
