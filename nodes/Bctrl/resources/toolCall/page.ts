/** Calls a tool on the right page, whatever other items and executions do in the browser. */
import type { IDataObject } from 'n8n-workflow';

import { CHECK_FIRST } from '../../http/writeRecord';
import { objectOf } from '../../json';
import { isBlank } from '../../parse/scalars';
import { adding, Problem, quote } from '../../problem';
import { agentItem } from '../../run/aiAgent';
import type { Caller } from '../../run/execution';
import { Progress } from '../../run/progress';
import { endBrowser, startTemporary } from '../browser/lifeCycle';
import { BrowserUse } from '../browser/use';
import { isBuiltIn, type Tool } from '../tool/routes';
import { invokeTool, isBrowserGone, type Invocation } from './invoke';
import type { CallOutcome, Page } from './output';
import {
	needsBrowser,
	needsPage,
	PageTools,
	takesBrowser,
	takesPageId,
	usesPage,
	USUAL_WAIT,
} from './pageTools';

/** A call that may need a page, with what the form or the model says of that. */
export interface PageInvocation extends Invocation {
	definition: Tool;
	space?: string;
	/** A page to open first. */
	pageUrl?: string;
	pageId?: string;
	/** The node's input item. An agent's tool goes by the agent's item instead. */
	item?: IDataObject;
}

type PageProgress = Progress<{
	browserId: string;
	pageId: string;
	/** Its page was found behind another after the call. */
	wasBehind: boolean;
	/** BCTRL does not know whether it has opened 'Page URL'. */
	mayHaveOpened: boolean;
	/** How many pages were open, if that was too many to choose from. */
	openPages: number;
}>;

const CHANGES_PAGES = /^browser\.pages\.(open|activate|close)$/;

const MAY_BE_CLOSED =
	'Pages close when the execution or sub-workflow that opened them ends. Open it in this workflow, and run that from its start';

const UNCONFIRMED =
	'The call itself was made, but it could not be confirmed that its page stayed in front';

const mayBeMade = ({ resultId, unconfirmed }: Progress) => Boolean(resultId ?? unconfirmed);

/** The page that a Call gave with this item, or failed on. */
function pageOf({ page, error, details }: IDataObject): Page | undefined {
	const { id, pageId = id, browserId } = objectOf(error ? details : page);
	if (typeof pageId !== 'string' || typeof browserId !== 'string') return undefined;
	return { id: pageId, browserId };
}

/** The page that a built-in tool's own input names. A custom tool may mean something else by it. */
export const pageInInput = ({ definition, input }: PageInvocation): string | undefined =>
	isBuiltIn(definition) && takesPageId(definition) && !isBlank(input.pageId)
		? String(input.pageId)
		: undefined;

/** Calls a tool in the given browser, or else in one of its own if it needs that, or else in none. */
export async function invoke(
	caller: Caller,
	invocation: PageInvocation,
	progress: PageProgress,
): Promise<CallOutcome> {
	if (progress.notes.mayHaveOpened) {
		throw new Problem(
			"An earlier try may have opened 'Page URL', so a retry does not open it again",
			'To run it anew, give this item alone to a new execution',
		);
	}
	const { browserId, pageUrl, definition, item = {}, space, wait = USUAL_WAIT } = invocation;
	if (browserId) return invokeInBrowser(caller, browserId, invocation, progress);
	if (!pageUrl && !needsBrowser(definition)) {
		return { ...(await invokeTool(caller, invocation, progress)), page: pageOf(item) };
	}

	const timeoutHint = "Its temporary browser is deleted, which ends it. Raise 'Timeout'";
	const invokeIn = async (id: string): Promise<CallOutcome> => {
		// Also in a retry of the execution, nothing else has used it.
		BrowserUse.of(caller, id).isPrivate = true;
		return invokeInBrowser(caller, id, { ...invocation, timeoutHint }, progress);
	};
	try {
		if (progress.notes.browserId && mayBeMade(progress)) {
			// An earlier try made the call, unless it never arrived and its browser is gone.
			const earlier = await invokeIn(progress.notes.browserId).catch((error: unknown) => {
				if (mayBeMade(progress) || !isBrowserGone(error)) throw error;
			});
			if (earlier) return earlier;
		}
		// The start-up, the page and the call may each take the whole timeout.
		const settings = { timeoutSeconds: 3 * wait.timeoutSeconds + 60 };
		return await invokeIn((await startTemporary(caller, { space, wait }, settings, progress)).id);
	} finally {
		// After a request that got no answer, the next try goes on in the same browser.
		if (progress.unconfirmed !== 'unanswered') await endBrowser(caller.client, progress);
	}
}

async function invokeInBrowser(
	caller: Caller,
	browserId: string,
	invocation: PageInvocation,
	progress: PageProgress,
): Promise<CallOutcome> {
	const { definition, pageUrl } = invocation;
	const use = BrowserUse.of(caller, browserId);
	const pages = new PageTools(caller, use, invocation);
	const agent = agentItem(caller.context);

	async function choosePage(): Promise<string | undefined> {
		// Anew for each try, as an earlier one may have changed its page.
		if (pageUrl) return open(pages, pageUrl, progress);
		const item = agent?.json ?? invocation.item ?? {};
		const incoming = pageOf(item);
		const known =
			invocation.pageId ??
			pageInInput(invocation) ??
			use.agentPages.get(agent?.key) ??
			(incoming?.browserId === browserId ? incoming.id : undefined);
		if (known || !needsPage(definition)) return known;
		return onlyPage(pages, item, progress);
	}
	if (!mayBeMade(progress)) progress.notes = { browserId, pageId: await choosePage() };
	const { pageId } = progress.notes;

	const opensPage = definition.name === 'browser.pages.open';
	if (opensPage) pages.closeAtEnd(progress);
	const mayBeClosed = Boolean(pageId) && usesPage(definition) && use.opened.size === 0;
	const outcome = await invokeOnPage(pages, { ...invocation, browserId }, progress).catch(
		adding(mayBeClosed && MAY_BE_CLOSED, pageId ? { browserId, pageId } : {}),
	);

	let id = definition.name === 'browser.pages.close' ? undefined : pageId;
	if (opensPage && outcome.result !== undefined) id = pages.noteOpened(progress, outcome.result);
	if (agent) use.agentPages.set(agent.key, id);
	return { ...outcome, page: id === undefined ? undefined : { id, browserId } };
}

async function open(pages: PageTools, url: string, progress: PageProgress): Promise<string> {
	const opening = new Progress();
	pages.closeAtEnd(opening);
	const work = async () => pages.noteOpened(opening, await pages.call('open', { url }, opening));
	return pages.use.locked(work).catch((error: unknown) => {
		progress.notes = { mayHaveOpened: opening.unconfirmed === 'unknown' };
		const { message, hint, facts, origin } = Problem.from(error);
		const notOpened = `'Page URL' ${quote(url)} could not be opened. ${message}`;
		throw new Problem(notOpened, hint, facts, origin);
	});
}

/** Undefined if the browser has only blank pages. */
async function onlyPage(
	pages: PageTools,
	item: IDataObject,
	{ notes }: PageProgress,
): Promise<string | undefined> {
	const { context } = pages.caller;
	const isForModel = context.isToolExecution() || agentItem(context) !== undefined;
	const unclear = (why: string): Problem =>
		new Problem(
			`It is not clear which page is meant, as ${why}`,
			isForModel
				? 'Open the page first, or give the ID of a page that you have opened as "pageId"'
				: "Drag its ID into the option 'Page ID' from the Call that opened it, or add 'Page URL'",
		);
	// Its own page may not have opened, and then the only one is another item's.
	if (item.error && 'hint' in objectOf(item.details)) throw unclear('the item has failed earlier');
	const open = await pages.loaded();
	// A retry would find only what the failed execution has not closed.
	if (open.length > 1) notes.openPages = open.length;
	if (notes.openPages) throw unclear(`${notes.openPages} were open in the browser`);
	const taken = pages.use.others.flatMap(({ opened }) => [...opened.values()]);
	if (isForModel) taken.push(...pages.use.agentPages.values());
	if (open[0] && taken.includes(open[0])) throw unclear("the one that is open is another item's");
	return open[0];
}

async function invokeOnPage(
	pages: PageTools,
	invocation: PageInvocation,
	progress: PageProgress,
): Promise<CallOutcome> {
	const { caller, use } = pages;
	const { definition, input, pageUrl, wait } = invocation;
	const { pageId } = progress.notes;
	const isInInput =
		pageId && takesPageId(definition) && (input.pageId === undefined || isBuiltIn(definition));
	const sent = isInInput ? { ...invocation, input: { ...input, pageId } } : invocation;
	const call = (): Promise<CallOutcome> => invokeTool(caller, sent, progress);
	if (!pageId || isInInput || !(pageUrl ?? usesPage(definition))) {
		return CHANGES_PAGES.test(definition.name) ? use.locked(call) : call();
	}

	// The lock holds only within this process, so in a shared browser the front is checked afterwards.
	const isChecked = takesBrowser(definition) && !use.isPrivate;
	const isBehind = async () =>
		isChecked && objectOf(await pages.call('get', { pageId })).active !== true;
	return use.locked(async () => {
		if (!mayBeMade(progress)) {
			if (takesBrowser(definition) && !wait && (await pages.loaded()).length > 1) {
				throw new Problem(
					'This tool acts on the page in front, and the browser has several pages',
					"Turn 'Wait for Result' on, so that the page stays in front until the call ends",
				);
			}
			await pages.call('activate', { pageId });
		} else if (!progress.resultId && (await isBehind())) {
			throw new Problem(
				'An earlier try may have made this call, and its page is no longer in front',
				CHECK_FIRST,
			);
		}
		const outcome = await call();
		const facts = { callId: outcome.call.id };
		progress.notes.wasBehind ||= await isBehind().catch(adding(UNCONFIRMED, facts));
		if (!progress.notes.wasBehind) return outcome;
		throw new Problem(
			`Another page came in front of ${pageId} during the call, so the tool may have acted on that one`,
			'The call opened a tab, or a person or another n8n worker is using the browser. A retry does not make the call again. Use a tool that takes a pageId, such as stagehand.act, or a temporary browser',
			facts,
		);
	});
}
