import { sleep } from 'n8n-workflow';
import { randomUUID } from 'node:crypto';

import { parseOrUndefined } from '../json';
import { Problem } from '../problem';
import { failureOfError, failureOfReply, type Failure } from './failure';
import { LONGEST_WAIT_MS, Pacer } from './pacer';
import { findSpaceId } from './spaces';
import { Transport, type Context } from './transport';
import type { ApiRequest, Expected } from './types';
import type { ApiVersion } from './versions';

const MAX_FAULTS = 6;
const MAX_THROTTLES = 12;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 8000;

/** What must outlive a failed run so that the next try repeats none of an item's writes. */
export interface WriteLog {
	id: string;
	/** How many writes BCTRL has decided on. Each decision uses up one idempotency key. */
	settled: number;
	/** A write that may have taken effect. It is the only one that the item may send next. */
	open?: ApiRequest;
}

export const newWriteLog = (id: string = randomUUID()): WriteLog => ({ id, settled: 0 });

type Attempt<T> = { body: T } | Failure;

/** BCTRL's API with retries and pacing, for one run of one node. */
export class Client {
	readonly version: ApiVersion;

	// BCTRL may limit writes and not reads.
	private readonly pacers = { read: new Pacer(), write: new Pacer() };

	private readonly spaceIds = new Map<string, Promise<string>>();

	/** Set once no further request can succeed. */
	private halted?: Problem;

	constructor(
		private readonly transport: Transport,
		private readonly stop?: AbortSignal,
	) {
		this.version = transport.connection.version;
	}

	static async open(context: Context, stop?: AbortSignal): Promise<Client> {
		return new Client(await Transport.open(context), stop);
	}

	get isStopped(): boolean {
		return this.stop?.aborted ?? false;
	}

	/** A client that still sends after Stop. */
	forCleanUp(): Client {
		return new Client(this.transport);
	}

	/** Waits, unless Stop comes first. */
	async pause(ms: number): Promise<void> {
		if (ms > 0) await sleep(ms, this.stop).catch(() => undefined);
	}

	async read<T>(request: Omit<ApiRequest, 'method'>, expected: Expected<T>): Promise<T> {
		const get = await this.withPlainSpace({ ...request, method: 'GET' });
		return await this.retry(this.pacers.read, async () => await this.attempt(get, expected));
	}

	async write<T>(wanted: ApiRequest, expected: Expected<T>, log: WriteLog): Promise<T> {
		const request = log.open ?? (await this.withPlainSpace(wanted));
		const key = this.version.idempotentWrites ? `${log.id}-${log.settled}` : undefined;
		if (log.open && !key) throw new Problem('An earlier try got no clear answer', NOT_RESENT);

		return await this.retry(this.pacers.write, async () => {
			const wasOpen = log.open;
			log.open = request;
			const result = await this.attempt(request, expected, key);
			if ('body' in result || result.outcome === 'refused') {
				log.open = undefined;
				log.settled++;
			} else if (result.outcome === 'unseen') {
				log.open = wasOpen;
			}
			if ('body' in result || result.problem.facts.httpStatus === 429) return result;
			return {
				...result,
				isTransient: result.isTransient && key !== undefined,
				problem: log.open ? result.problem.with(key ? RESENT_SAFELY : NOT_RESENT) : result.problem,
			};
		});
	}

	/** A header cannot carry a name such as "Büro", so that Space goes by its ID. */
	private async withPlainSpace(request: ApiRequest): Promise<ApiRequest> {
		const { space } = request;
		if (!space || /^[ -~]+$/.test(space)) return request;
		if (!this.spaceIds.has(space)) this.spaceIds.set(space, findSpaceId(this, space));
		return { ...request, space: await this.spaceIds.get(space) };
	}

	private async retry<T>(pacer: Pacer, attempt: () => Promise<Attempt<T>>): Promise<T> {
		for (let faults = 0, throttles = 0; ;) {
			await this.admit(pacer);
			const result = await attempt();
			if ('body' in result) return result.body;

			const { problem, isTransient, retryAfterMs = 0 } = result;
			const isThrottled = problem.facts.httpStatus === 429;
			if (problem.facts.httpStatus === 401) this.halted = problem;
			if (!isTransient) throw problem;
			if (retryAfterMs > LONGEST_WAIT_MS) {
				const seconds = Math.ceil(retryAfterMs / 1000);
				const tooLong = problem.with(
					`BCTRL asks for a wait of ${seconds} seconds, which is too long to sit out. Run the node again after that`,
				);
				if (isThrottled) this.halted = tooLong;
				throw tooLong;
			}
			if (isThrottled ? ++throttles === MAX_THROTTLES : ++faults === MAX_FAULTS) {
				throw problem.with(`Gave up after ${faults + throttles} attempts`);
			}
			await this.pause(Math.max(retryAfterMs, backoff(isThrottled ? throttles : faults)));
		}
	}

	private async admit(pacer: Pacer): Promise<void> {
		for (;;) {
			if (this.isStopped) throw new Problem('The execution was stopped', '');
			if (this.halted) throw this.halted;
			const delay = pacer.delay(Date.now());
			if (delay === 0) return pacer.start();
			await this.pause(delay);
		}
	}

	private async attempt<T>(
		request: ApiRequest,
		expected: Expected<T>,
		key?: string,
	): Promise<Attempt<T>> {
		const pacer = request.method === 'GET' ? this.pacers.read : this.pacers.write;
		const reply = await this.transport
			.send(request, key)
			.catch((error: unknown) => failureOfError(error, this.transport));
		if ('problem' in reply) {
			pacer.accepted(Date.now());
			return reply;
		}
		if (reply.statusCode === 429) {
			const failure = failureOfReply(reply, this.transport);
			pacer.refused(Date.now(), failure.retryAfterMs ?? 1000);
			return failure;
		}
		pacer.accepted(Date.now(), reply.headers);
		const body = reply.statusCode < 300 ? parseOrUndefined(reply.body) : undefined;
		if (body !== undefined && expected(body, reply.statusCode)) return { body };
		return failureOfReply(reply, this.transport);
	}
}

const RESENT_SAFELY =
	'The request may have taken effect. Retry On Fail or retrying this execution will not apply it twice';
const NOT_RESENT =
	'The request may have taken effect, and the API version "unversioned" has no safe way to send it again. Check the tool in BCTRL';

/** Doubles with each attempt; the jitter keeps parallel items from returning together. */
const backoff = (attempt: number): number =>
	Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
