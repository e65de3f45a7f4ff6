import { isObject } from '../json';
import { Problem } from '../problem';
import type { Client } from './client';
import type { ApiRequest } from './request';

const LARGEST_PAGE = 200;

interface Page<T> {
	data: T[];
	nextCursor: string | null;
}

export interface List<T> extends Pick<ApiRequest, 'path' | 'space' | 'query'> {
	isEntry: (entry: unknown) => entry is T;
}

export async function* pages<T>(
	client: Client,
	{ isEntry, ...request }: List<T>,
	cursor?: string,
): AsyncGenerator<Page<T>> {
	const isPage = (body: unknown): body is Page<T> =>
		isObject(body) &&
		Array.isArray(body.data) &&
		body.data.every((entry) => isEntry(entry)) &&
		(body.nextCursor === null || typeof body.nextCursor === 'string');

	for (const seen = new Set<string | undefined>(); !seen.has(cursor);) {
		seen.add(cursor);
		const query = { limit: LARGEST_PAGE, ...request.query, cursor };
		const page = await client.read({ ...request, query }, isPage);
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
	const size = matches ? LARGEST_PAGE : Math.min(limit, LARGEST_PAGE);
	const found: T[] = [];
	for await (const { data } of pages(client, { ...list, query: { ...list.query, limit: size } })) {
		found.push(...(matches ? data.filter(matches) : data));
		if (found.length >= limit) break;
	}
	return found.slice(0, limit);
}
