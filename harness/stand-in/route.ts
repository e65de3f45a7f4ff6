import type { ValidateFunction } from 'ajv';

import type { Contract } from './contract';
import type { Json } from './state';

export interface Call {
	params: Record<string, string>;
	query: Json;
	body: Json;
	/** The Space that the request selects, however it does so, or else the default one. */
	spaceId: string;
	/** Where names are looked up and lists are drawn from: without a chosen Space, the whole tenant. */
	visibleSpaceIds: string[];
	subaccountId: string | null;
}

export interface Answer {
	status?: number;
	/** JSON, or the bytes of a file. */
	body: Json;
}

export type Check = keyof Contract | ValidateFunction;

export interface Route {
	method: 'get' | 'post' | 'patch' | 'delete';
	path: string;
	query?: Check;
	body?: Check;
	isMultipart?: boolean;
	handle(call: Call): Answer | Promise<Answer>;
}

export class Refusal extends Error {
	constructor(
		readonly status: number,
		readonly code: string,
		message: string,
		readonly details?: Json,
	) {
		super(message);
	}
}

export function found<T>(value: T | undefined, kind: string): T {
	if (value === undefined) throw new Refusal(404, `${kind}.not_found`, `The ${kind} was not found`);
	return value;
}

/** Whether a list's `q` finds one of these texts. BCTRL does not say how it searches. */
export const isFound = ({ q = '' }: Json, ...texts: Array<string | null>): boolean =>
	texts.some((text) => (text ?? '').toLowerCase().includes(q.toLowerCase()));

/** One page of entries that are given oldest first. The cursor holds characters that need encoding. */
export function page(entries: Array<{ id: string }>, { cursor, limit = 50, order }: Json): Answer {
	const sorted = order === 'asc' ? entries : entries.toReversed();
	const start = cursor ? sorted.findIndex(({ id }) => `from+/${id}=` === cursor) : 0;
	if (start < 0) throw new Refusal(400, 'pagination.cursor_invalid', 'The cursor is not valid');
	const next = sorted[start + limit];
	const data = sorted.slice(start, start + limit);
	return { body: { data, hasMore: Boolean(next), nextCursor: next ? `from+/${next.id}=` : null } };
}
