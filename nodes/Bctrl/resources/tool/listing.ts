import type { Client } from '../../http/client';
import { pages } from '../../http/pager';
import { toolList } from './routes';
import type { Tool } from './types';

/** One page of the list takes about as long as this many single reads. */
export const READS_PER_PAGE = 32;

/** The share of the single reads' time that may go on pages that hold none of the wanted tools. */
const ALLOWED_WASTE = 0.2;

export interface Listing {
	/** The wanted tools that were seen, by ID and by name. */
	tools: Map<string, Tool>;
	/** The list was read to its end, so the Space holds no other wanted tool. */
	isComplete: boolean;
}

/** Reads the list until all of `refs` are found, or until `isWorthAnotherPage` says no. */
export async function listWanted(
	client: Client,
	space: string | undefined,
	refs: Set<string>,
	isWorthAnotherPage: (pagesRead: number, found: number) => boolean = () => true,
): Promise<Listing> {
	const tools = new Map<string, Tool>();
	let pagesRead = 0;
	for await (const { data, nextCursor } of pages(client, toolList(client.version, space))) {
		for (const tool of data) {
			for (const ref of [tool.id, tool.name]) if (refs.has(ref)) tools.set(ref, tool);
		}
		if (!nextCursor) return { tools, isComplete: true };
		if (tools.size === refs.size || !isWorthAnotherPage(++pagesRead, tools.size)) break;
	}
	return { tools, isComplete: false };
}

/** Each tool found saves one single read. Paging stops once it has cost that much, plus the allowed waste. */
export const isCheaperThanSingleReads =
	(wanted: number) =>
	(pagesRead: number, found: number): boolean =>
		pagesRead * READS_PER_PAGE < found + wanted * ALLOWED_WASTE;
