import type { Wait } from '../form/waitFields';
import type { Client } from '../http/client';
import { isObject } from '../json';
import { remembered } from '../memo';
import { Problem } from '../problem';
import { temporary } from '../resources/browser/lifecycles';
import { endBrowser, startBrowser } from '../resources/browser/startUp';
import { invokeTool, type Invocation } from '../resources/toolCall/invoke';
import type { CallOutcome } from '../resources/toolCall/output';
import { activatePage, lifetimeSeconds } from '../resources/toolCall/page';
import { isBrowserGone } from '../resources/toolCall/refusals';
import { perExecution, type RunContext } from '../run/execution';
import { oneAtATime } from '../run/order';
import { Progress } from '../run/progress';
import type { Connected } from '../run/started';

/** Enough for a long conversation. It counts only if n8n never gets to delete the browser. */
const SHORTEST_LIFETIME_SECONDS = 1800;

const PAGE_CHOOSERS = ['browser.pages.open', 'browser.pages.activate'];

export interface BrowserCall {
	invocation: Invocation & { wait: Wait };
	progress: Progress<{ endedBrowser: string }>;
	/** Which of the agent's items it is for. */
	itemKey?: string;
}

/** One browser for all of an execution's calls. They take turns, and each item stays on its own page. */
export class SharedBrowser {
	private readonly inTurn = oneAtATime();
	private readonly pageByItem = new Map<string | undefined, string>();
	private frontPage?: string;
	/** Owns the browser, if it is temporary. */
	private own?: Progress;

	/** @param id Undefined for a temporary browser, which the first call starts. */
	constructor(private id?: string) {}

	async invoke(owner: Connected, call: BrowserCall): Promise<CallOutcome> {
		// Retry On Fail must not go on in a new browser before the model knows.
		if (call.progress.notes.endedBrowser) throw browserEnded();
		return await this.inTurn(async () => {
			const runtimeId = (this.id ??= await this.start(owner, call));
			const invocation = { ...call.invocation, runtimeId };
			return await this.onOwnPage(owner, { ...call, invocation }).catch(async (error: unknown) => {
				if (!this.own || !isBrowserGone(error)) throw error;
				await this.end(owner.client);
				call.progress.notes = { endedBrowser: runtimeId };
				throw browserEnded();
			});
		});
	}

	/** Deletes it if it is temporary. */
	async end(client: Client): Promise<void> {
		if (!this.own) return;
		this.id = undefined;
		this.pageByItem.clear();
		await endBrowser(client, this.own);
	}

	private async start(owner: Connected, { invocation }: BrowserCall): Promise<string> {
		const { tool, wait } = invocation;
		const timeoutSeconds = Math.max(lifetimeSeconds(wait), SHORTEST_LIFETIME_SECONDS);
		const lifecycle = temporary(tool.space, { timeoutSeconds });
		this.own ??= new Progress();
		return (await startBrowser(owner, lifecycle, { ends: 'withExecution', wait }, this.own)).id;
	}

	/** AI Agent 3 takes its items' turns in rounds, so another item may have opened a page meanwhile. */
	private async onOwnPage(owner: Connected, call: BrowserCall): Promise<CallOutcome> {
		const { invocation, progress, itemKey } = call;
		const name = invocation.definition?.name ?? '';
		const choosesPage = PAGE_CHOOSERS.includes(name);
		const ownPage = this.pageByItem.get(itemKey);
		if (ownPage && ownPage !== this.frontPage && !choosesPage) {
			// If the page was closed, the model is told so once.
			this.pageByItem.delete(itemKey);
			await activatePage(owner, invocation, invocation.tool.space, ownPage);
			this.pageByItem.set(itemKey, ownPage);
			this.frontPage = ownPage;
		}
		const outcome = await invokeTool(owner, invocation, progress);
		const page = isObject(outcome.result) ? outcome.result : {};
		if (choosesPage && typeof page.id === 'string') {
			this.pageByItem.set(itemKey, page.id);
			this.frontPage = page.active === false ? undefined : page.id;
		}
		if (name === 'browser.pages.close' && page.id === ownPage) this.pageByItem.delete(itemKey);
		return outcome;
	}
}

const browserEnded = (): Problem =>
	new Problem(
		'The temporary browser has ended, and its pages are gone',
		'The next call gets a new one. Open the page again first',
	);

const browsers = perExecution(() => new Map<string, SharedBrowser>());

/** Toolkits share a browser if they have chosen the same one, or none in the same Space. */
export const sharedBrowser = (context: RunContext, space?: string, id?: string): SharedBrowser =>
	remembered(browsers(context), `${space}/${id}`, () => new SharedBrowser(id));
