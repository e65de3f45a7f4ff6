import type { Client } from '../http/client';
import { isObject } from '../json';
import { remembered } from '../memo';
import { Problem } from '../problem';
import { temporary } from '../resources/browser/lifecycles';
import { OwnBrowser } from '../resources/browser/ownBrowser';
import { invokeTool, type Invocation } from '../resources/toolCall/invoke';
import type { CallOutcome } from '../resources/toolCall/output';
import { activatePage, lifetimeSeconds } from '../resources/toolCall/page';
import { isBrowserGone } from '../resources/toolCall/refusals';
import { perExecution, type RunContext } from '../run/execution';
import { oneAtATime } from '../run/order';
import type { Progress } from '../run/retryRecord';
import type { Waiting } from '../run/waiting';

/** Enough for a long conversation. It counts only if n8n never gets to delete the browser. */
const SHORTEST_LIFETIME_SECONDS = 1800;

const PAGE_CHOOSERS = ['browser.pages.open', 'browser.pages.activate'];

export interface BrowserCall {
	invocation: Invocation & { waiting: Waiting };
	progress: Progress;
	/** Which of the agent's items it is for. */
	itemKey?: string;
}

/** One browser for all of an execution's calls. They take turns, and each item stays on its own page. */
export class SharedBrowser {
	private readonly inTurn = oneAtATime();
	private readonly pageByItem = new Map<string | undefined, string>();
	private frontPage?: string;
	private own?: OwnBrowser;

	/** @param id Undefined for a temporary browser, which the first call starts. */
	constructor(
		private readonly context: RunContext,
		private id?: string,
	) {}

	async invoke(client: Client, call: BrowserCall): Promise<CallOutcome> {
		// Retry On Fail must not go on in a new browser before the model knows.
		if (call.progress.notes?.endedBrowser) throw browserEnded();
		return await this.inTurn(async () => {
			const runtimeId = (this.id ??= await this.start(client, call));
			const invocation = { ...call.invocation, runtimeId };
			return await this.onOwnPage(client, { ...call, invocation }).catch(async (error: unknown) => {
				if (!this.own || !isBrowserGone(error)) throw error;
				await this.end();
				call.progress.notes = { endedBrowser: runtimeId };
				throw browserEnded();
			});
		});
	}

	/** Deletes it if it is temporary. */
	async end(): Promise<void> {
		if (!this.own) return;
		this.id = undefined;
		this.pageByItem.clear();
		await this.own.end();
	}

	private async start(client: Client, { invocation }: BrowserCall): Promise<string> {
		const { tool, waiting } = invocation;
		const timeoutSeconds = Math.max(lifetimeSeconds(waiting), SHORTEST_LIFETIME_SECONDS);
		this.own ??= new OwnBrowser(this.context, client, temporary(tool.space, { timeoutSeconds }));
		return (await this.own.start(client, waiting)).id;
	}

	/** AI Agent 3 takes its items' turns in rounds, so another item may have opened a page meanwhile. */
	private async onOwnPage(client: Client, call: BrowserCall): Promise<CallOutcome> {
		const { invocation, progress, itemKey } = call;
		const name = invocation.definition?.name ?? '';
		const choosesPage = PAGE_CHOOSERS.includes(name);
		const ownPage = this.pageByItem.get(itemKey);
		if (ownPage && ownPage !== this.frontPage && !choosesPage) {
			// If the page was closed, the model is told so once.
			this.pageByItem.delete(itemKey);
			await activatePage(client, invocation, invocation.tool.space, ownPage);
			this.pageByItem.set(itemKey, ownPage);
			this.frontPage = ownPage;
		}
		const outcome = await invokeTool(client, invocation, progress);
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
	remembered(browsers(context), `${space}/${id}`, () => new SharedBrowser(context, id));
