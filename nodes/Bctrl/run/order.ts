import { sleep } from 'n8n-workflow';

/**
 * Works through the entries in order, `limit` at a time.
 * Entries with the same key never overlap; one without a key waits for no other.
 */
export async function inOrder<T>(
	entries: T[],
	limit: number,
	work: (entry: T) => Promise<void>,
	orderKeyOf: (entry: T) => string | undefined = () => undefined,
): Promise<void> {
	const upcoming = entries.values();
	const queues = new Map<string, T[]>();

	async function worker(): Promise<void> {
		for (const entry of upcoming) {
			const key = orderKeyOf(entry);
			if (key === undefined) {
				await work(entry);
				continue;
			}
			if (queues.get(key)?.push(entry)) continue;
			const queue = [entry];
			queues.set(key, queue);
			for (const queued of queue) await work(queued);
			queues.delete(key);
		}
	}
	await Promise.all(Array.from({ length: Math.min(limit, entries.length) }, worker));
}

/** Gives a function that runs each piece of work once the earlier ones with its key have ended. */
export function oneAtATime(): <T>(key: string, work: () => Promise<T>) => Promise<T> {
	const last = new Map<string, Promise<unknown>>();
	return async (key, work) => {
		const turn = (last.get(key) ?? Promise.resolve()).then(work, work);
		last.set(key, turn);
		return turn.finally(() => last.get(key) === turn && last.delete(key));
	};
}

const SLICE_MS = 4;

/** Lets n8n send and receive between stretches of checking, which would otherwise never give way. */
export class TimeSlices {
	private endsAt = Date.now() + SLICE_MS;
	private pause?: Promise<void>;

	get isUsedUp(): boolean {
		return Date.now() > this.endsAt;
	}

	/** Callers go on in the order in which they came. */
	async next(): Promise<void> {
		await (this.pause ??= sleep(0).then(() => {
			this.pause = undefined;
			this.endsAt = Date.now() + SLICE_MS;
		}));
	}
}
