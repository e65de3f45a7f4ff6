import type { Wait } from '../../form/waitFields';
import { perClient } from '../../http/client';
import { objectOf } from '../../json';
import { remembered } from '../../memo';
import { quote } from '../../parse/scalars';
import { adding, Problem } from '../../problem';
import { Progress } from '../../run/progress';
import type { Connected } from '../../run/started';
import { temporary } from '../browser/lifecycles';
import { endBrowser, startBrowser } from '../browser/startUp';
import { invokeTool, type Invocation } from './invoke';
import { openPages, type OpenPages } from './openPages';
import type { CallOutcome } from './output';
import {
	callPageTool,
	needsPage,
	pagesIn,
	takesPageId,
	usesPage,
	type PageAction,
} from './pageTools';
import { isBrowserGone, takesBrowser } from './refusals';
import { namedPage, unclearPage, type PageChoice } from './whichPage';

/** Where the call was made, and whether its page was then found behind another. */
type PageProgress = Progress<{ browserId: string; pageId: string; wasBehind: boolean }>;

type InBrowser = Invocation & { runtimeId: string };

const CHANGES_FRONT = /^browser\.pages\.(open|activate)$/;

const MAY_BE_CLOSED =
	'If the page is closed: pages are closed when the execution or sub-workflow that opened them ends. Open it in this workflow, and run that from its start';

/** The start-up, the page and the call may each take the whole timeout. */
export const lifetimeSeconds = ({ timeoutSeconds }: Wait): number => 3 * timeoutSeconds + 60;

const mayBeMade = ({ resultId, unconfirmed }: Progress): boolean =>
	Boolean(resultId ?? unconfirmed);

/** Calls a tool on the chosen page, whatever other items and executions do in the browser. */
export async function invokeInBrowser(
	owner: Connected,
	invocation: InBrowser,
	page: PageChoice,
	progress: PageProgress,
): Promise<CallOutcome> {
	return await new PageCall(owner, invocation, page, progress).make();
}

/** Calls a tool in a browser that lasts for this call alone. */
export async function invokeInOwnBrowser(
	owner: Connected,
	invocation: Invocation & { wait: Wait },
	page: PageChoice,
	progress: PageProgress,
): Promise<CallOutcome> {
	const { wait } = invocation;
	const timeoutHint = "Its temporary browser is deleted, which ends it. Raise 'Timeout'";
	const invokeIn = async (runtimeId: string): Promise<CallOutcome> =>
		await invokeInBrowser(
			owner,
			{ ...invocation, runtimeId, timeoutHint },
			{ ...page, hasOwnBrowser: true },
			progress,
		);
	try {
		const { browserId } = progress.notes;
		if (browserId && mayBeMade(progress)) {
			// An earlier try made the call, unless it never arrived and its browser is gone.
			const earlier = await invokeIn(browserId).catch((error: unknown) => {
				if (mayBeMade(progress) || !isBrowserGone(error)) throw error;
			});
			if (earlier) return earlier;
		}
		const lifecycle = temporary(page.space, { timeoutSeconds: lifetimeSeconds(wait) });
		return await invokeIn(
			(await startBrowser(owner, lifecycle, { ends: 'withNode', wait }, progress)).id,
		);
	} finally {
		// After a request that got no answer, the next try goes on in the same browser.
		if (progress.unconfirmed !== 'unanswered') await endBrowser(owner.client, progress);
	}
}

/** What was open in each browser when this run first needed to know. */
const pagesAtFirst = perClient(() => new Map<string, Promise<unknown>>());

/** One try of one call in a browser. */
class PageCall {
	private readonly pages: OpenPages;

	constructor(
		private readonly owner: Connected,
		private readonly invocation: InBrowser,
		private readonly choice: PageChoice,
		private readonly progress: PageProgress,
	) {
		this.pages = openPages(owner, invocation.runtimeId);
	}

	async make(): Promise<CallOutcome> {
		const { invocation, progress, pages, choice } = this;
		if (!mayBeMade(progress)) {
			progress.notes = { browserId: invocation.runtimeId, pageId: await this.pageToUse() };
		}
		const { pageId } = progress.notes;
		if (pageId && choice.asker) pages.moveTo(choice.asker, pageId);
		if (invocation.definition?.name === 'browser.pages.open') {
			pages.noteOpening(this.owner, choice.space, progress);
		}
		const mayBeClosed = pageId !== undefined && this.isOnPage && !pages.opened.has(pageId);
		const facts = pageId && !choice.hasOwnBrowser ? { pageId } : {};
		const outcome = await this.invokeOn(pageId).catch(adding(mayBeClosed && MAY_BE_CLOSED, facts));
		return { ...outcome, pageId: this.pageAfter(outcome, pageId) };
	}

	private get isOnPage(): boolean {
		const { definition } = this.invocation;
		return this.choice.url !== undefined || !definition || usesPage(definition);
	}

	/** A page is opened before each new call, as an earlier try may have changed its own. */
	private async pageToUse(): Promise<string | undefined> {
		const { url, id, asker } = this.choice;
		if (url) return await this.open(url);
		const { definition, runtimeId } = this.invocation;
		const needsOne = definition && needsPage(definition);
		if (id ?? (!needsOne || this.pages.use.isPrivate)) return id;

		const list = async (): Promise<unknown> => await this.call('list');
		const all = pagesIn(await remembered(pagesAtFirst(this.owner.client), runtimeId, list));
		const open = all.filter((page) => page.url !== 'about:blank');
		if (open.length > 1) throw unclearPage(`${open.length} are open in the browser`, asker);
		if (this.pages.hasPagesOfOthers) {
			throw unclearPage('another execution has opened a page in the browser', asker);
		}
		return open[0]?.id;
	}

	private async open(url: string): Promise<string> {
		const { owner, pages, choice } = this;
		const step = new Progress();
		pages.noteOpening(owner, choice.space, step);
		const open = async (): Promise<string> =>
			pages.noteOpened(step, await this.call('open', { url }, step));
		return await pages.use.inTurn(open).catch((error: unknown) => {
			const { message, hint, facts, origin } = Problem.from(error);
			throw new Problem(
				`'Page URL' ${quote(url)} could not be opened. ${message}`,
				hint,
				facts,
				origin,
			);
		});
	}

	private async invokeOn(pageId: string | undefined): Promise<CallOutcome> {
		const { owner, invocation, progress, pages } = this;
		const { definition, input } = invocation;
		// A custom tool may mean something else by a pageId that the user has filled in.
		const isGiven =
			pageId !== undefined &&
			definition !== undefined &&
			takesPageId(definition) &&
			(input.pageId === undefined || namedPage(invocation) !== undefined);
		const given = isGiven ? { ...invocation, input: { ...input, pageId } } : invocation;
		const invoke = async (): Promise<CallOutcome> => await invokeTool(owner, given, progress);

		if (pageId && this.isOnPage && !isGiven) {
			return await pages.use.inTurn(async () => await this.inFront(pageId, invoke));
		}
		// BCTRL does not say that a tool leaves its page in the background.
		if (isGiven && pages.front !== pageId) pages.front = undefined;
		const takesTurn = CHANGES_FRONT.test(definition?.name ?? '') || (this.isOnPage && !isGiven);
		return await (takesTurn ? pages.use.inTurn(invoke) : invoke());
	}

	/** Turns hold only within this process, so in a shared browser the front is checked afterwards. */
	private async inFront(pageId: string, invoke: () => Promise<CallOutcome>): Promise<CallOutcome> {
		const { progress, pages, invocation } = this;
		const { definition, wait } = invocation;
		const reliesOnIt = definition !== undefined && takesBrowser(definition);
		const isBehind = async (): Promise<boolean> =>
			reliesOnIt &&
			!this.choice.hasOwnBrowser &&
			!pages.isKnownInFront(pageId) &&
			objectOf(await this.call('get', { pageId })).active !== true;

		if (!mayBeMade(progress)) {
			if (reliesOnIt && !wait && pages.hasSeveral) throw mustWait();
			if (!pages.isKnownInFront(pageId)) await this.call('activate', { pageId });
			pages.front = pageId;
		} else if (!progress.resultId && (await isBehind())) {
			throw notSentAgain();
		}
		const outcome = await invoke();
		const facts = { callId: outcome.call.id };
		progress.notes.wasBehind ||= await isBehind().catch(adding(UNCONFIRMED, facts));
		if (progress.notes.wasBehind) throw lostFront(pageId).with('', facts);
		return outcome;
	}

	/** The tools that open, choose or close a page move the item. */
	private pageAfter({ call, result }: CallOutcome, before?: string): string | undefined {
		const { pages, choice } = this;
		if (call.tool === 'browser.pages.close' && before) return void pages.noteClosed(before);
		if (call.tool === 'browser.pages.activate') pages.front = before;
		if (call.tool !== 'browser.pages.open' || result === undefined) return before;
		const id = pages.noteOpened(this.progress, result);
		if (choice.asker) pages.moveTo(choice.asker, id);
		return id;
	}

	private async call(
		action: PageAction,
		input?: Record<string, string>,
		step?: Progress,
	): Promise<unknown> {
		const scope = { ...this.invocation, space: this.choice.space };
		return await callPageTool(this.owner, scope, action, input, step);
	}
}

const UNCONFIRMED =
	'The call itself was made, but it could not be confirmed that its page stayed in front';

const lostFront = (pageId: string): Problem =>
	new Problem(
		`Another page came in front of ${pageId} during the call, so the tool may have acted on that one`,
		'The call opened a tab, or a person or another n8n worker is using the browser. A retry does not make the call again. Use a tool that takes a pageId, such as stagehand.act, or a temporary browser',
	);

const notSentAgain = (): Problem =>
	new Problem(
		'An earlier try may have made this call, and its page is no longer in front',
		'Look in BCTRL whether it did. If not, start a new execution instead of a retry',
	);

const mustWait = (): Problem =>
	new Problem(
		'This tool acts on the page in front, and the browser has several pages in use',
		"Turn 'Wait for Result' on, so that the page stays in front until the call ends",
	);
