import type { BinaryHelperFunctions, IDataObject } from 'n8n-workflow';

import { isObject } from '../json';

/** Node's readable stream, whose module shipped code may not import. */
export type Stream = Exclude<Parameters<BinaryHelperFunctions['prepareBinaryData']>[0], Buffer>;

/** A request body that is not JSON. */
export interface Content {
	type: string;
	length: number;
	/** Tells this content from any other that the same item might send. */
	identity: string;
	/** Called for each attempt, and gives the same bytes each time. */
	open(): Promise<Buffer | Stream>;
}

export interface ApiRequest {
	method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
	path: string;
	/** The ID of a Space, for the header. */
	space?: string;
	query?: { wait?: number } & IDataObject;
	/** Sent as JSON. */
	body?: unknown;
	content?: Content;
	idempotencyKey?: string;
	/** How long one attempt may take until the reply begins, if not the usual time. */
	timeoutMs?: number;
	/** The request is tried until this time, however many attempts that takes, and no longer. */
	deadline?: number;
	/** The reply holds users' data, in which a number that would be rounded becomes text. */
	keepsDigits?: boolean;
	/** Nothing may keep a hash of the body, or show what the server says of it. */
	holdsSecret?: boolean;
	/** Once it is on its way, Stop does not abort it. */
	finishesAfterStop?: boolean;
}

/** How far past its deadline a request may run, so that a last attempt has a chance. */
export const GRACE_MS = 1500;

export const timeLeft = ({ deadline = Infinity }: ApiRequest): number => deadline - Date.now();

export interface Reply<Body = string> {
	statusCode: number;
	headers: Record<string, string | undefined>;
	body: Body;
}

/** Tells the JSON that a route promises from whatever else a server or proxy may send. */
export type Expected<T> = (body: unknown, status: number) => body is T;

/** Expects an object with text under each of these keys. */
export const objectWith =
	<T>(...keys: Array<keyof T & string>) =>
	(body: unknown): body is T =>
		isObject(body) && keys.every((key) => typeof body[key] === 'string');

export const isDeletion = (body: unknown): body is { id: string } =>
	isObject(body) && typeof body.id === 'string' && body.deleted === true;

interface StreamClass {
	from(chunks: AsyncIterable<Buffer>, options: { objectMode: boolean }): Stream;
}

/** An error that nothing listens for ends the process. Whoever reads the stream still gets it. */
export const withErrorListener = (stream: Stream): Stream => stream.on('error', () => {});

/** A stream of the chunks that a generator makes from `source`, which is closed along with it. */
export function streamOver(source: Stream, chunks: AsyncIterable<Buffer>): Stream {
	// The class comes from the source, as shipped code may not import it.
	const { constructor } = withErrorListener(source);
	const stream = (constructor as unknown as StreamClass).from(chunks, { objectMode: false });
	return withErrorListener(stream).on('close', () => source.destroy());
}
