import { isObject } from '../json';
import { Problem } from '../problem';
import type { Client } from './client';
import type { ApiRequest } from './request';

export const LARGEST_PAGE = 200;

export interface List<T> extends Pick<
	ApiRequest,
	'path' | 'space' | 'query' | 'deadline' | 'keepsDigits'
> {
	isEntry: (entry: unknown) => entry is T;
	/** For a list with a group of entries that have no known place in its order. */
	isUnordered?(entry: T): boolean;
}

/** The first `limit` entries that match, from as few pages as will do. */
export async function collect<T>(
	client: Client,
	list: List<T>,
	limit = Infinity,
	matches?: (entry: T) => boolean,
): Promise<T[]> {
	const matching = (entries: T[]): T[] => (matches ? entries.filter(matches) : entries);
	if (limit === Infinity) return matching((await readFromBothEnds(client, list)).entries);
	const end = new End(client, list, matches ? {} : { limit: Math.min(limit, LARGEST_PAGE) });
	const found: T[] = [];
	while (found.length < limit && !end.isDone) found.push(...matching(await end.readPage()));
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

/**
 * Each page needs the cursor of the one before, so a long list is read from both ends at once.
 * Gives the entries newest first. Unless the list is complete, some in the middle are missing.
 */
export async function readFromBothEnds<T>(
	client: Client,
	list: List<T>,
	{ isLong, cursor, goesOn = () => true }: Reading<T> = {},
): Promise<{ entries: T[]; isComplete: boolean; cursor?: string }> {
	const newest = new End(client, list, { cursor });
	const oldest = new End(client, list, { order: 'asc' });
	const canMeet = client.version.isDated && !cursor;
	for (let wantsBoth = isLong; ; wantsBoth = true) {
		const [fromNewest, fromOldest] = await Promise.all([
			newest.readPage(),
			wantsBoth && canMeet ? oldest.readPage() : [],
		]);
		// Unordered entries that neither end has passed may come last in both orders.
		const lacksUnordered = list.isUnordered && !newest.isPastUnordered && !oldest.isPastUnordered;
		const isComplete =
			newest.isDone || oldest.isDone || (newest.hasCrossed(oldest) && !lacksUnordered);
		if (isComplete || !goesOn(fromNewest, fromOldest)) {
			const all = new Map([...newest.entries, ...[...oldest.entries].reverse()]);
			return { entries: [...all.values()], isComplete, cursor: newest.query.cursor };
		}
	}
}

/** Reads a list from one end, a page at a time. */
class End<T> {
	readonly entries = new Map<unknown, T>();
	isDone = false;
	isPastUnordered = false;
	private hasUnordered = false;
	private lastOrdered: { id?: unknown; createdAt?: string } = {};
	private readonly usedCursors = new Set<string | undefined>();

	constructor(
		private readonly client: Client,
		private readonly list: List<T>,
		readonly query: { limit?: number; order?: 'asc'; cursor?: string },
	) {}

	/** Gives the entries that are new to this end. */
	async readPage(): Promise<T[]> {
		if (this.usedCursors.has(this.query.cursor)) {
			throw new Problem(
				'The server repeated a page cursor, so the list would never end',
				'Try again later. If a proxy or cache is in between, check that it passes on the query',
			);
		}
		this.usedCursors.add(this.query.cursor);
		const { isEntry, path, space, deadline, keepsDigits } = this.list;
		const query = { limit: LARGEST_PAGE, ...this.list.query, ...this.query };
		const isPage = (body: unknown): body is { data: T[]; nextCursor: string | null } =>
			isObject(body) &&
			Array.isArray(body.data) &&
			body.data.every((entry) => isEntry(entry)) &&
			(body.nextCursor === null || typeof body.nextCursor === 'string');
		const page = await this.client.read({ path, space, query, deadline, keepsDigits }, isPage);
		this.query.cursor = page.nextCursor || undefined;
		this.isDone = !page.nextCursor;
		return page.data.filter((entry) => this.add(entry));
	}

	/** Each end has read the other's last entry. Their times must differ, as entries of one time come in any order. */
	hasCrossed(other: End<T>): boolean {
		const [own, others] = [this.lastOrdered, other.lastOrdered];
		return (
			other.entries.has(own.id) && this.entries.has(others.id) && own.createdAt !== others.createdAt
		);
	}

	private add(entry: T): boolean {
		const { id = entry, createdAt } = entry as { id?: string; createdAt?: string };
		if (this.entries.has(id)) return false;
		this.entries.set(id, entry);
		if (this.list.isUnordered?.(entry)) this.hasUnordered = true;
		else {
			this.isPastUnordered = this.hasUnordered;
			this.lastOrdered = { id, createdAt };
		}
		return true;
	}
}
