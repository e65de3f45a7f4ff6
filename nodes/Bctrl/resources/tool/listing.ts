import type { Client } from '../../http/client';
import { LARGEST_PAGE, readFromBothEnds } from '../../http/pager';
import { isIdOf } from '../../run/reference';
import { toolList } from './routes';
import type { Tool } from './types';

/** One round of pages takes about as long as this many single reads. */
export const READS_PER_ROUND = 32;

/** The share of the single reads' time that may go on pages that hold none of the wanted tools. */
const ALLOWED_WASTE = 0.2;

export interface Listing {
	/** The tools that were seen, by ID and by name. */
	tools: Map<string, Tool>;
	/** The whole list was read, so the Space holds no other tool. */
	isComplete: boolean;
}

/** Reads the list until all of `refs` are found, or until `isWorthAnotherRound` says no. */
export async function listWanted(
	client: Client,
	space: string | undefined,
	refs: Set<string>,
	isWorthAnotherRound: (rounds: number, found: number) => boolean = () => true,
): Promise<Listing> {
	const missing = new Set(refs);
	let rounds = 0;
	const { entries, isComplete } = await readFromBothEnds(client, toolList(client.version, space), {
		isLong: refs.size > LARGEST_PAGE,
		goesOn(fromNewest, fromOldest) {
			for (const ref of [...fromNewest, ...fromOldest].flatMap(refsOf)) missing.delete(ref);
			return missing.size > 0 && isWorthAnotherRound(++rounds, refs.size - missing.size);
		},
	});
	return listingOf(entries.filter(isIn(space)), isComplete);
}

/** BCTRL does not promise that a list keeps to the Space in its header. */
export const isIn =
	(space = '') =>
	({ spaceId }: Tool): boolean =>
		!isIdOf('sp', space) || (spaceId ?? space) === space;

const refsOf = ({ id, name }: Tool): string[] => [id, name];

export const listingOf = (tools: Tool[], isComplete: boolean): Listing => ({
	tools: new Map(tools.flatMap((tool) => refsOf(tool).map((ref) => [ref, tool] as const))),
	isComplete,
});

/** Each tool found saves one single read. Paging stops once it has cost that much, plus the allowed waste. */
export const isCheaperThanSingleReads =
	(wanted: number) =>
	(rounds: number, found: number): boolean =>
		rounds * READS_PER_ROUND < found + wanted * ALLOWED_WASTE;
