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
	/** Whether an entry has its place by time of creation. A list that has this may be read from both ends. */
	isInOrder?(entry: T): boolean;
}

export async function* pages<T>(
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
	/** Sees each round's entries, and says whether more are needed. */
	goesOn?(newEntries: T[]): boolean;
}

/**
 * Each page needs the cursor of the one before, so a long list is read from its newest and its
 * oldest end at once, until the two meet. The entries come newest first.
 */
export async function readFromBothEnds<T>(
	client: Client,
	list: List<T>,
	{ isLong, goesOn = () => true }: Reading<T> = {},
): Promise<{ entries: T[]; isComplete: boolean }> {
	const { isInOrder = () => true } = list;
	const hasBothEnds = client.version.isDated && list.isInOrder !== undefined;
	const newest = new End(pages(client, list));
	const oldest = new End(pages(client, { ...list, query: { ...list.query, order: 'asc' } }));
	const entries = (): T[] => [
		...newest.entries,
		...oldest.entries.filter((entry) => !newest.has(entry)).reverse(),
	];

	for (let usesBoth = isLong; ; usesBoth = true) {
		const ends = hasBothEnds && usesBoth ? [newest, oldest] : [newest];
		const added = (await Promise.all(ends.map(async (end) => await end.readPage()))).flat();
		const isShared = (entry: T): boolean => newest.has(entry) && oldest.has(entry);
		// Were the order ignored, both ends would start alike, and seem to have met at once.
		const [start, otherStart] = [newest, oldest].map((end) => end.entries.find(isInOrder));
		const haveMet = idOf(start) !== idOf(otherStart) && added.filter(isShared).some(isInOrder);
		if (haveMet || newest.isDone || oldest.isDone) return { entries: entries(), isComplete: true };
		if (!goesOn(added)) return { entries: entries(), isComplete: false };
	}
}

/** What has been read from one end of a list. */
class End<T> {
	readonly entries: T[] = [];
	isDone = false;
	private readonly ids = new Set<unknown>();

	constructor(private readonly source: AsyncGenerator<Page<T>>) {}

	async readPage(): Promise<T[]> {
		const { data, nextCursor } = (await this.source.next()).value as Page<T>;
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
