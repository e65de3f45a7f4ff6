import { sleep } from 'n8n-workflow';

import { Problem } from '../problem';
import type { Failure } from './failure';
import { streamOver, type Stream } from './request';

/** n8n writes each chunk by itself, and those of a connection are too small for that. */
const BATCH_BYTES = 1024 * 1024;

/** Where the bytes of a download go. */
export interface Destination<T> {
	/** How many must come. Nothing else tells a reply that was cut at a clean point from a whole one. */
	size: number;
	save(bytes: Stream): Promise<T>;
}

/** Aborts its signal after a silence. n8n's own timeout ends with a reply's headers. */
export class SilenceLimit {
	private readonly controller = new AbortController();
	readonly signal = this.controller.signal;
	isExceeded = false;
	private heardAt = Date.now();

	constructor(readonly ms: number) {}

	noteData(): void {
		this.heardAt = Date.now();
	}

	/** Also closes the connection, if it is still open. */
	end(): void {
		this.controller.abort();
	}

	async watch(): Promise<void> {
		this.noteData();
		while (this.msLeft() > 0) {
			await sleep(this.msLeft(), this.signal).catch(() => undefined);
			if (this.signal.aborted) return;
		}
		this.isExceeded = true;
		this.end();
	}

	private msLeft(): number {
		return this.heardAt + this.ms - Date.now();
	}
}

/** Saves all of the bytes, or says why not. The storage gets an error in place of a short file. */
export async function saveWhole<T>(
	source: Stream,
	{ size, save }: Destination<T>,
	silence: SilenceLimit,
): Promise<{ body: T } | Failure> {
	let received = 0;
	let broken: Problem | undefined;

	async function* counted(): AsyncGenerator<Buffer> {
		const batch: Buffer[] = [];
		let passedOn = 0;
		try {
			for await (const chunk of source as AsyncIterable<Buffer>) {
				silence.noteData();
				if ((received += chunk.length) > size) break;
				batch.push(chunk);
				if (received - passedOn < BATCH_BYTES) continue;
				passedOn = received;
				yield Buffer.concat(batch.splice(0));
			}
		} catch {
			// The count says what is missing. The error must go no further, as it holds the key.
		}
		if (received !== size) throw (broken = brokeOff(received, size, silence));
		yield Buffer.concat(batch);
	}

	return await save(streamOver(source, counted())).then(
		(body) => ({ body }),
		(error: Error): Failure => ({
			problem: broken ?? notStored(error),
			isTransient: Boolean(broken),
			outcome: 'unanswered',
		}),
	);
}

function brokeOff(received: number, size: number, { isExceeded, ms }: SilenceLimit): Problem {
	const how = isExceeded ? `went silent for ${ms / 1000} s` : 'broke off';
	return new Problem(
		received > size
			? `The download is longer than the file's ${size} bytes`
			: `The download ${how} after ${received} of ${size} bytes`,
		'Try again. If it persists, check any proxy between n8n and BCTRL',
	);
}

const notStored = ({ message }: Error): Problem =>
	new Problem(
		`n8n could not store the file: ${message}`,
		"Check the free space and the size limit of n8n's storage for binary data",
	);
