import type { JsonObject } from 'n8n-workflow';

import { listOf, objectOf } from '../../json';
import { listed, Problem } from '../../problem';
import { executionOf, isInExecution, type Caller } from '../../run/execution';
import { Progress } from '../../run/progress';
import { fieldsOf } from '../../schema/shape';
import type { BrowserUse } from '../browser/use';
import type { Tool } from '../tool/routes';
import { invokeTool, isBrowserGone, type Invocation } from './invoke';
import { readResult } from './routes';

export const takesBrowser = ({ runtimeTypes }: Tool): boolean =>
	runtimeTypes?.includes('browser') ?? false;

/** BCTRL's own tests call code.execute with a browser and without. */
export const needsBrowser = (tool: Tool): boolean =>
	takesBrowser(tool) && tool.name !== 'code.execute';

/** The built-in tools that take a browser, and act on no page that is open in it. */
const WITHOUT_PAGE = /^(browser\.pages\.(open|list)$|(run|runtime)\.files\.)/;

export const needsPage = (tool: Tool): boolean =>
	takesBrowser(tool) && !WITHOUT_PAGE.test(tool.name);

/** A person who is handed the browser sees the page in front. */
export const usesPage = (tool: Tool): boolean => needsPage(tool) || tool.name === 'human.request';

/** A tool that takes no browser means something else by the name. */
export const takesPageId = (tool: Tool): boolean =>
	takesBrowser(tool) && fieldsOf(objectOf(tool.inputSchema)).has('pageId');

export const USUAL_WAIT = { timeoutSeconds: 60 };

/** BCTRL's own tools for the pages of one browser. */
export class PageTools {
	constructor(
		readonly caller: Caller,
		readonly use: BrowserUse,
		private readonly scope: Pick<Invocation, 'wait' | 'timeoutHint'> & { space?: string },
	) {}

	/** Gives the call's result. */
	async call(action: string, input: JsonObject, progress = new Progress()): Promise<unknown> {
		const { space, wait = USUAL_WAIT, timeoutHint } = this.scope;
		const tool = { space, ref: `browser.pages.${action}` };
		const sent = { tool, input, browserId: this.use.id, wait, timeoutHint, isRepeatable: true };
		return (await invokeTool(this.caller, sent, progress)).result;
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
				const pages = new PageTools({ ...caller, client }, use, { space: this.scope.space });
				await use
					.locked(() => pages.closeOpened())
					.catch((error: unknown) => {
						if (!isBrowserGone(error)) throw error;
					});
			},
		});
	}

	/** Gives the ID of the page in that call's result. */
	noteOpened(opening: Progress, result: unknown): string {
		const { id } = objectOf(result);
		if (typeof id !== 'string') throw new Problem("BCTRL did not give the new page's ID", '');
		this.use.opened.set(opening, id);
		return id;
	}

	private async closeOpened(): Promise<void> {
		const { client } = this.caller;
		for (const [opening, id] of this.use.opened) {
			if (id) continue;
			await Promise.allSettled(opening.memory.started.map((each) => each.end(client)));
			if (!opening.resultId) continue;
			// A call that did not succeed has no result, and has opened nothing.
			await readResult(client, { space: this.scope.space, ref: opening.resultId })
				.then((result) => this.noteOpened(opening, result))
				.catch(() => undefined);
		}
		const all = listOf(await this.call('list', {})).map((page) => String(objectOf(page).id));
		const opened = new Set(this.use.opened.values());
		const ours = all.filter((id) => opened.has(id));
		// A browser may end with its last page.
		if (ours.length === all.length) ours.pop();
		const closings = ours.map((pageId) => this.call('close', { pageId }));
		await Promise.allSettled(closings);
		await Promise.all(closings);
	}
}
