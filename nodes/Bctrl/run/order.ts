import type { Client } from '../http/client';
import type { Subject } from './reference';

/**
 * Works through the entries in order, `limit` at a time.
 * Entries with the same key never overlap; one without a key waits for no other.
 */
export async function inOrder<T>(
	entries: T[],
	limit: number,
	work: (entry: T) => Promise<void>,
	keyOf: (entry: T) => string | undefined = () => undefined,
): Promise<void> {
	const upcoming = entries.values();
	const queues = new Map<unknown, T[]>();

	async function worker(): Promise<void> {
		for (const entry of upcoming) {
			const key = keyOf(entry) ?? Symbol();
			if (queues.get(key)?.push(entry)) continue;
			const queue = [entry];
			queues.set(key, queue);
			for (const queued of queue) await work(queued);
			queues.delete(key);
		}
	}
	await Promise.all(Array.from({ length: Math.min(limit, entries.length) }, worker));
}

/** Gives the same key to all subjects that are one object. Names are looked up only beside IDs of their kind. */
export function orderKeys(client: Client, all: Subject[]): (subject: Subject) => Promise<string> {
	const kindsById = new Set(all.filter(({ isName }) => !isName).map(({ kind }) => kind));
	return async ({ kind, space, ref, isName }) => {
		if (!isName) return `${kind.idPrefix}/${ref}`;
		const id = kindsById.has(kind) && (await kind.findId?.(client, { space, ref, isName }));
		// Without a dated API, the default Space's ID is not known, so any two Spaces may be one.
		const scope = client.version.isDated ? space : '';
		return id ? `${kind.idPrefix}/${id}` : `${kind.idPrefix}/${scope}/${ref}`;
	};
}

/** Gives a function that runs each piece of work once the earlier ones have ended. */
export function oneAtATime(): <T>(work: () => Promise<T>) => Promise<T> {
	let last: Promise<unknown> = Promise.resolve();
	return async (work) => await (last = last.then(work, work));
}
