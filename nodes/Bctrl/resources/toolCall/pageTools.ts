import type { JsonObject } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { listOf, objectOf } from '../../json';
import { listed, Problem } from '../../problem';
import { executionOf, isInExecution, type Caller } from '../../run/execution';
import { Progress } from '../../run/progress';
import { waitFor, type Waited } from '../../run/waiting';
import { fieldsOf } from '../../schema/shape';
import type { BrowserUse } from '../browser/use';
import type { Tool } from '../tool/routes';
import { callRequest, invokeTool, isBrowserGone, takesBrowser, type Invocation } from './invoke';
import { withResult } from './output';
import { calls, readResult, type ToolCall } from './routes';

/** The built-in tools that take a browser, and act on no page that is open in it. */
const WITHOUT_PAGE = /^(browser\.pages\.(open|list)$|(run|runtime)\.files\.)/;

export const needsPage = (tool: Tool): boolean =>
	takesBrowser(tool) && !WITHOUT_PAGE.test(tool.name);

/** A person who is handed the browser sees the page in front. */
export const usesPage = (tool: Tool): boolean => needsPage(tool) || tool.name === 'human.request';

export const hasPageIdField = (tool: Tool): boolean =>
	fieldsOf(objectOf(tool.inputSchema)).has('pageId');

/** A tool that takes no browser means something else by the name. */
export const takesPageId = (tool: Tool): boolean => takesBrowser(tool) && hasPageIdField(tool);

type PageAction = 'open' | 'activate' | 'get' | 'list' | 'close';

export const USUAL_WAIT = { timeoutSeconds: 60 };

/** BCTRL's own tools for the pages of one browser. */
export class PageTools {
	constructor(
		readonly caller: Caller,
		readonly use: BrowserUse,
		private readonly scope: Pick<Invocation, 'wait' | 'timeoutHint'> & { space?: string },
	) {}

	/** Gives the call's result. */
	async call(action: PageAction, input: JsonObject, progress = new Progress()): Promise<unknown> {
		return (await invokeTool(this.caller, this.invocation(action, input), progress)).result;
	}

	/** The IDs of the pages that are not blank. */
	async loaded(): Promise<string[]> {
		const pages = listOf(await this.call('list', {})).map(objectOf);
		return pages.filter(({ url }) => url !== 'about:blank').map(({ id }) => String(id));
	}

	/** Comes before the call that opens a page, whose result Stop or a failure may keep from being read. */
	closeAtEnd(opening: Progress): void {
		const { caller, use } = this;
		const isFirst = use.opened.size === 0;
		use.opened.set(opening, undefined);
		// The editor's user goes on to the next step with these pages, and so does an MCP client.
		if (!isFirst || caller.context.getMode() === 'manual' || !isInExecution(caller.context)) return;
		executionOf(caller.context).running.add({
			caller,
			name: () =>
				`the pages ${listed([...use.opened.values()].flatMap((id) => id ?? []))} of ${use.id}`,
			end: async (client) => {
				if (use.deletesBrowser) return;
				await use
					.locked(async () => await this.closeOpened(client))
					.catch((error: unknown) => {
						if (!isBrowserGone(error)) throw error;
					});
			},
		});
	}

	/** Gives the ID of the page in that call's result. */
	noteOpened(opening: Progress, result: unknown): string {
		const { id, active } = objectOf(result);
		if (typeof id !== 'string') throw new Problem("BCTRL did not give the new page's ID", '');
		this.use.opened.set(opening, id);
		this.use.frontPage = active === true ? id : undefined;
		return id;
	}

	private async closeOpened(client: Client): Promise<void> {
		const { space } = this.scope;
		for (const [opening, id] of this.use.opened) {
			if (id) continue;
			await opening.memory.started
				.at(-1)
				?.end(client)
				.catch(() => undefined);
			if (!opening.resultId) continue;
			// A call that did not succeed has no result, and has opened nothing.
			await readResult(client, opening.resultId, { space })
				.then((result) => this.noteOpened(opening, result))
				.catch(() => undefined);
		}
		const list = await withResult(client, space, await this.callAtEnd(client, 'list', {}));
		const all = listOf(list.result).map((page) => String(objectOf(page).id));
		const opened = new Set(this.use.opened.values());
		const ours = all.filter((id) => opened.has(id));
		// A browser may end with its last page.
		if (ours.length === all.length) ours.pop();
		const closings = ours.map(async (pageId) => await this.callAtEnd(client, 'close', { pageId }));
		await Promise.allSettled(closings);
		await Promise.all(closings);
	}

	/** The execution does not know of this call, so Stop does not cancel it. */
	private async callAtEnd(
		client: Client,
		action: PageAction,
		input: JsonObject,
	): Promise<Waited<ToolCall>> {
		const request = callRequest({ ...this.invocation(action, input), wait: USUAL_WAIT });
		const accepted = await client.write(request, calls.traits.isOne);
		const waited = await waitFor(
			client,
			calls.in(this.scope.space),
			accepted.id,
			USUAL_WAIT,
			accepted,
		);
		calls.assertNotFailed(waited.current, '');
		return waited;
	}

	private invocation(action: PageAction, input: JsonObject): Invocation {
		const { space, wait = USUAL_WAIT, timeoutHint } = this.scope;
		const tool = { space, ref: `browser.pages.${action}`, isName: true };
		return { tool, input, runtimeId: this.use.id, wait, timeoutHint, isRepeatable: true };
	}
}
