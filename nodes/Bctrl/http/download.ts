import { sleep } from 'n8n-workflow';

import { Problem } from '../problem';
import type { Failure } from './failure';
import { streamOver, type Stream } from './request';

/** n8n writes each chunk by itself, and those of a connection are too small for that. */
const CHUNKS_PER_WRITE = 32;

/** Where the bytes of a download go. */
export interface Destination<T> {
	/** How many must come. Nothing else tells a reply that was cut at a clean point from a whole one. */
	size: number;
	save(bytes: Stream): Promise<T>;
}

/**
 * Aborts after a silence, as n8n's own timeout ends with a reply's headers.
 * @returns A function to call whenever data arrives.
 */
export function abortOnSilence(request: AbortController, ms: number): () => void {
	let endsAt = Date.now() + ms;
	const watch = async (): Promise<void> => {
		while (Date.now() < endsAt) await sleep(endsAt - Date.now(), request.signal);
		request.abort();
	};
	watch().catch(() => undefined);
	return () => (endsAt = Date.now() + ms);
}

/** Saves all of the bytes, or says why not. The storage gets an error in place of a short file. */
export async function saveWhole<T>(
	source: Stream,
	{ size, save }: Destination<T>,
	onData: () => void,
): Promise<{ body: T } | Failure> {
	let broken: Problem | undefined;

	async function* counted(): AsyncGenerator<Buffer> {
		const batch: Buffer[] = [];
		let received = 0;
		try {
			for await (const chunk of source as AsyncIterable<Buffer>) {
				onData();
				if ((received += chunk.length) > size) break;
				if (batch.push(chunk) === CHUNKS_PER_WRITE) yield Buffer.concat(batch.splice(0));
			}
		} catch {
			// The count says what is missing. The error must go no further, as it holds the key.
		}
		if (received !== size) throw (broken = wrongSize(received, size));
		yield Buffer.concat(batch);
	}

	return save(streamOver(source, counted())).then(
		(body) => ({ body }),
		(error: Error): Failure => ({
			problem: broken ?? notStored(error),
			isTransient: Boolean(broken),
			outcome: 'unanswered',
		}),
	);
}

const wrongSize = (received: number, size: number): Problem =>
	new Problem(
		`The download gave ${received} bytes, but the file has ${size}`,
		'Try again. If it persists, check any proxy between n8n and BCTRL',
	);

const notStored = ({ message }: Error): Problem =>
	new Problem(
		`n8n could not store the file: ${message}`,
		"Check the free space and the size limit of n8n's storage for binary data",
	);
