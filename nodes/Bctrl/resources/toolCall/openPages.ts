import type { Client } from '../../http/client';
import { objectOf } from '../../json';
import { oncePerObject } from '../../memo';
import { listed, Problem } from '../../problem';
import type { Asker } from '../../run/asker';
import { isInExecution } from '../../run/execution';
import { runStateOf } from '../../run/internals';
import type { Progress } from '../../run/progress';
import { Owned, type Connected } from '../../run/started';
import { browserUse, type BrowserUse } from '../browser/use';
import { withResult } from './output';
import { callForCleanUp, pagesIn, type PageScope } from './pageTools';
import { isBrowserGone } from './refusals';
import { readResult } from './routes';

/** The pages that one execution has in one browser. Those that it opened are in its register. */
export class OpenPages {
	/** The page that each item is on, by its asker's key, with the name of the node that has the item. */
	readonly byItem = new Map<unknown, { id: string; node: string }>();
	/** Each page that has come to a node with an item, as "node/page". Its other items have no claim to it. */
	readonly claimed = new Set<string>();
	/** Oldest first. */
	readonly opened = new Set<string>();
	/** The page that was last known to be in front. In a shared browser, that says nothing. */
	front?: string;

	private readonly openings = new Set<Progress>();
	private owned?: Owned;

	constructor(readonly use: BrowserUse) {}

	/** Whether the items of all executions in this process are on more than one page. */
	get hasSeveral(): boolean {
		const pages = [this.use, ...this.use.others].flatMap((use) => [
			...pagesOf(use).byItem.values(),
		]);
		return pages.some(({ id }) => id !== pages[0].id);
	}

	/** Whether another execution in this process has opened a page, and is still running. */
	get hasPagesOfOthers(): boolean {
		return this.use.others.some((use) => pagesOf(use).opened.size > 0);
	}

	isKnownInFront(id: string): boolean {
		return this.use.isPrivate && this.front === id;
	}

	get isPrivateWithOnePage(): boolean {
		return this.use.isPrivate && this.opened.size <= 1;
	}

	moveTo({ key, node }: Asker, id: string): void {
		this.byItem.set(key, { id, node });
	}

	/** Comes before the call that opens a page, whose result Stop or a failure may keep from being read. */
	noteOpening(owner: Connected, space: string | undefined, call: Progress): void {
		this.openings.add(call);
		// After a run up to one node, the editor's user goes on to the next with these pages.
		const isStep = runStateOf(owner.context).startData?.destinationNode !== undefined;
		if (isStep || !isInExecution(owner.context)) return;
		this.owned ??= new Owned(owner, {
			ends: 'withExecution',
			name: () => `the pages ${listed(this.surplus)} of ${this.use.id}`,
			end: async (client) =>
				await this.close(client, { space, runtimeId: this.use.id }).catch((error: unknown) => {
					if (!isBrowserGone(error)) throw error;
				}),
		});
	}

	/** Gives the ID of the page in that call's result. */
	noteOpened(call: Progress, result: unknown): string {
		const { id, active } = objectOf(result);
		if (typeof id !== 'string') throw new Problem("BCTRL did not give the new page's ID", '');
		this.openings.delete(call);
		this.opened.add(id);
		this.front = active === true ? id : undefined;
		return id;
	}

	noteClosed(id: string): void {
		this.opened.delete(id);
		this.front = undefined;
		for (const [key, page] of this.byItem) if (page.id === id) this.byItem.delete(key);
	}

	/** All but the last, since a browser may end with its last page. */
	private get surplus(): string[] {
		return [...this.opened].slice(0, -1);
	}

	private async close(client: Client, scope: PageScope): Promise<void> {
		if (this.use.isLast) return;
		for (const call of this.openings) {
			await call.memory.started.at(-1)?.end(client);
			if (!call.resultId) continue;
			// A call that did not succeed has no result, and has opened nothing.
			await readResult(client, call.resultId, { space: scope.space })
				.then((result) => this.noteOpened(call, result))
				.catch(() => undefined);
		}
		let failure: unknown;
		const closeOne = async (pageId: string): Promise<void> => {
			await callForCleanUp(client, scope, 'close', { pageId });
			this.noteClosed(pageId);
		};
		await Promise.all(
			this.surplus.map(async (id) => await closeOne(id).catch((error) => (failure = error))),
		);
		if (!failure) return;

		// A page that someone has closed already is no failure.
		const list = await withResult(client, scope.space, await callForCleanUp(client, scope, 'list'));
		const open = new Set(pagesIn(list.result).map(({ id }) => id));
		for (const id of this.surplus) if (!open.has(id)) this.noteClosed(id);
		if (this.surplus.length > 0) throw failure;
	}
}

const pagesOf = oncePerObject((use: BrowserUse) => new OpenPages(use));

export const openPages = (owner: Connected, browserId: string): OpenPages =>
	pagesOf(browserUse(owner, browserId));
