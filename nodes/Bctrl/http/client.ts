import type { Logger } from 'n8n-workflow';

import { parseOrUndefined } from '../json';
import { parseKeepingDigits } from '../keepDigits';
import { oncePerObject } from '../memo';
import { Problem } from '../problem';
import type { Connection } from './connection';
import { saveWhole, SilenceLimit, type Destination } from './download';
import { failureOfError, failureOfReply } from './failure';
import type { ApiRequest, Expected, Reply } from './request';
import { RequestQueue } from './requestQueue';
import { Retries, RUN_LIMITS, type Attempt, type TimeLimits } from './retries';
import { stopOf, Transport, type Context } from './transport';
import type { ApiVersion } from './versions';
import {
	doubtHint,
	keyOf,
	newWriteRecord,
	nextRequest,
	noteFailure,
	useUpKey,
	type WriteRecord,
} from './writeRecord';

/** How many refusals of earlier retries one write skips before it reports one. */
const MAX_REPLAYS = 20;

type Read = Omit<ApiRequest, 'method'>;

/** BCTRL's API with retries, for one run of one node. */
export class Client {
	readonly connection: Connection;
	readonly version: ApiVersion;
	readonly logger: Logger;
	/** Aborts when the execution is stopped. */
	readonly stop?: AbortSignal;
	/** In a retry of an execution, another retry of it may have used the same idempotency keys. */
	readonly isRetry: boolean;

	private readonly queue: RequestQueue;
	private readonly retries: Retries;

	private constructor(
		private readonly transport: Transport,
		limits: TimeLimits,
	) {
		const { context } = transport;
		this.connection = transport.connection;
		this.version = transport.connection.version;
		this.logger = context.logger;
		this.stop = stopOf(context);
		this.isRetry = context.getMode?.() === 'retry';
		this.queue = new RequestQueue(this.stop);
		this.retries = new Retries(this.queue, limits);
	}

	static async open(context: Context, limits: TimeLimits = RUN_LIMITS): Promise<Client> {
		return new Client(await Transport.open(context), limits);
	}

	/** A client for cleaning up, which goes on after Stop and after this one has given up. */
	withoutStop(): Client {
		return new Client(this.transport.withoutStop(), RUN_LIMITS);
	}

	/** Waits, unless Stop comes first. */
	async pause(ms: number): Promise<void> {
		await this.queue.pause(ms);
	}

	async read<T>(wanted: Read, expected: Expected<T>): Promise<T> {
		const request: ApiRequest = { ...wanted, method: 'GET' };
		return await this.retries.run(request, async () => await this.attempt(request, expected));
	}

	/**
	 * Saves the reply's bytes as they arrive, and starts over if they break off.
	 * The destination may still be on its way, so that it costs no time.
	 */
	async download<T>(wanted: Read, destination: Promise<Destination<T>>): Promise<T> {
		const request: ApiRequest = { ...wanted, method: 'GET' };
		const attempt = async (): Promise<Attempt<T>> => {
			const silence = new SilenceLimit(this.retries.timeoutMs(request));
			try {
				const reply = await this.queued(request, async (timeoutMs) => {
					return await this.transport.receive(request, { timeoutMs, signal: silence.signal });
				});
				const target = reply.statusCode === 200 && (await destination);
				void silence.watch();
				return target
					? await saveWhole(reply.body, target, silence)
					: failureOfReply(await this.transport.asText(reply), this.transport);
			} finally {
				silence.end();
			}
		};
		return await this.retries.run(request, async () => await this.caught(attempt()));
	}

	/** Takes effect at most once, however often it is called with the same record until it succeeds. */
	async write<T>(
		wanted: ApiRequest,
		expected: Expected<T>,
		record: WriteRecord = newWriteRecord(),
	): Promise<T> {
		const hasKeys = this.version.isDated;
		let replaysLeft = this.isRetry || record.sent ? MAX_REPLAYS : 0;
		let request = nextRequest(record, wanted, hasKeys);

		const attempt = async (): Promise<Attempt<T>> => {
			const { doubt } = record;
			// Set first, as Stop saves the execution without waiting for the reply.
			record.doubt = 'unanswered';
			const result = await this.attempt(request, expected, hasKeys ? keyOf(record) : undefined);
			if ('body' in result) {
				useUpKey(record);
				record.resultId = (result.body as { id?: string }).id;
				return result;
			}
			noteFailure(record, result, doubt);
			// A refusal that an earlier try met may not hold any more, so the next key gets a fresh answer.
			if (result.isReplay && !doubt && !record.doubt && replaysLeft-- > 0) {
				request = nextRequest(record, wanted, hasKeys);
				return await attempt();
			}
			return { ...result, isTransient: result.isTransient && (hasKeys || !record.doubt) };
		};
		return await this.retries.run(request, attempt).catch((error: unknown) => {
			throw Problem.from(error).with(doubtHint(record, hasKeys));
		});
	}

	private async attempt<T>(
		request: ApiRequest,
		expected: Expected<T>,
		idempotencyKey?: string,
	): Promise<Attempt<T>> {
		const sent = this.queued(request, async (timeoutMs) => {
			const reply = await this.transport.send(request, { timeoutMs, idempotencyKey });
			// At once, before this request's slot goes to another with the same wrong key.
			if (reply.statusCode === 401)
				this.queue.gaveUpWith = failureOfReply(reply, this.transport).problem;
			return reply;
		});
		return await this.caught(
			sent.then((reply) => {
				const parse = request.keepsDigits ? parseKeepingDigits : parseOrUndefined;
				const body = reply.statusCode < 300 ? parse(reply.body) : undefined;
				return body !== undefined && expected(body, reply.statusCode)
					? { body }
					: failureOfReply(reply, this.transport);
			}),
		);
	}

	private async queued<T extends Reply<unknown>>(
		request: ApiRequest,
		send: (timeoutMs: number) => Promise<T>,
	): Promise<T> {
		const { queue, retries } = this;
		const start = async (): Promise<T> => await send(retries.timeoutMs(request));
		return await queue.send(request, retries.longestWaitMs(request), start);
	}

	private async caught<T>(attempt: Promise<Attempt<T>>): Promise<Attempt<T>> {
		return await attempt.catch((error: unknown) => failureOfError(error, this.transport));
	}
}

/** Gives each client its own `make()`, so that what it holds lasts for one run. */
export const perClient: <T>(make: (client: Client) => T) => (client: Client) => T = oncePerObject;
