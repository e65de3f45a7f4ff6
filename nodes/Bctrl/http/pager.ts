import { isObject } from '../json';
import { Problem } from '../problem';
import type { Client } from './client';
import type { ApiRequest } from './request';

export const LARGEST_PAGE = 200;

interface Page<T> {
	data: T[];
	nextCursor: string | null;
}

export interface List<T> extends Pick<
	ApiRequest,
	'path' | 'space' | 'query' | 'deadline' | 'keepsDigits'
> {
	isEntry: (entry: unknown) => entry is T;
	/** Whether an entry has its place by time of creation, if not every one does. */
	isInOrder?(entry: T): boolean;
}

async function* pages<T>(
	client: Client,
	{ isEntry, path, space, query: filters, deadline, keepsDigits }: List<T>,
	cursor?: string,
): AsyncGenerator<Page<T>> {
	const isPage = (body: unknown): body is Page<T> =>
		isObject(body) &&
		Array.isArray(body.data) &&
		body.data.every((entry) => isEntry(entry)) &&
		(body.nextCursor === null || typeof body.nextCursor === 'string');

	for (const seen = new Set<string | undefined>(); !seen.has(cursor);) {
		seen.add(cursor);
		const query = { limit: LARGEST_PAGE, ...filters, cursor };
		const page = await client.read({ path, space, query, deadline, keepsDigits }, isPage);
		yield page;
		if (!page.nextCursor) return;
		cursor = page.nextCursor;
	}
	throw new Problem(
		'The server repeated a page cursor, so the list would never end',
		'Try again later. If a proxy or cache is in between, check that it passes on the query',
	);
}

/** The first `limit` entries that match, from as few pages as will do. */
export async function collect<T>(
	client: Client,
	list: List<T>,
	limit = Infinity,
	matches?: (entry: T) => boolean,
): Promise<T[]> {
	if (limit === Infinity) {
		const { entries } = await readFromBothEnds(client, list);
		return matches ? entries.filter(matches) : entries;
	}
	const size = matches ? LARGEST_PAGE : Math.min(limit, LARGEST_PAGE);
	const found: T[] = [];
	for await (const { data } of pages(client, { ...list, query: { ...list.query, limit: size } })) {
		found.push(...(matches ? data.filter(matches) : data));
		if (found.length >= limit) break;
	}
	return found.slice(0, limit);
}

interface Reading<T> {
	/** The list is likely to have several pages, so both ends are asked for from the start. */
	isLong?: boolean;
	/** Where an earlier reading left off. From there, only the newest end goes on. */
	cursor?: string;
	/** Sees the entries that each round adds at either end, and says whether more are needed. */
	goesOn?(fromNewest: T[], fromOldest: T[]): boolean;
}

interface Read<T> {
	/** Newest first. Unless the list is complete, some in the middle are missing. */
	entries: T[];
	isComplete: boolean;
	/** The entries from the newest on that have no gap, and where to go on after them. */
	newest: { entries: T[]; cursor?: string };
}

/** Each page needs the cursor of the one before, so a long list is read from both ends at once, until they meet. */
export async function readFromBothEnds<T>(
	client: Client,
	list: List<T>,
	{ isLong, cursor, goesOn = () => true }: Reading<T> = {},
): Promise<Read<T>> {
	const { isInOrder = () => true } = list;
	const hasBothEnds = client.version.isDated && !cursor;
	const newest = new End(pages(client, list, cursor));
	const oldest = new End(pages(client, { ...list, query: { ...list.query, order: 'asc' } }));

	function haveMet(added: T[]): boolean {
		// Were the order ignored, both ends would start alike, and seem to have met at once.
		const [start, otherStart] = [newest, oldest].map((end) => idOf(end.entries.find(isInOrder)));
		const isShared = (entry: T): boolean => newest.has(entry) && oldest.has(entry);
		return start !== otherStart && added.filter(isShared).some(isInOrder);
	}

	for (let usesBoth = isLong; ; usesBoth = true) {
		const ends = hasBothEnds && usesBoth ? [newest, oldest] : [newest];
		const [fromNewest, fromOldest = []] = await Promise.all(
			ends.map(async (end) => await end.readPage()),
		);
		const isComplete = newest.isDone || oldest.isDone || haveMet([...fromNewest, ...fromOldest]);
		if (isComplete || !goesOn(fromNewest, fromOldest)) {
			const rest = oldest.entries.filter((entry) => !newest.has(entry)).reverse();
			return { entries: [...newest.entries, ...rest], isComplete, newest };
		}
	}
}

/** What has been read from one end of a list. */
class End<T> {
	readonly entries: T[] = [];
	cursor?: string;
	isDone = false;
	private readonly ids = new Set<unknown>();

	constructor(private readonly source: AsyncGenerator<Page<T>>) {}

	async readPage(): Promise<T[]> {
		const { data, nextCursor } = (await this.source.next()).value as Page<T>;
		this.cursor = nextCursor || undefined;
		this.isDone = !nextCursor;
		this.entries.push(...data);
		for (const entry of data) this.ids.add(idOf(entry));
		return data;
	}

	has(entry: T): boolean {
		return this.ids.has(idOf(entry));
	}
}

const idOf = (entry: unknown): unknown => (entry as { id?: string } | undefined)?.id;
