import { hashOf, parseOrUndefined } from '../json';
import { parseKeepingDigits } from '../longNumbers';
import { oncePerObject, remembered } from '../memo';
import { Problem } from '../problem';
import type { ApiVersion, Connection } from './connection';
import { saveWhole, SilenceLimit, type Destination } from './download';
import { failureOfError, failureOfReply } from './failure';
import type { ApiRequest, Expected, Reply } from './request';
import { RequestQueue } from './requestQueue';
import { CLEAN_UP_LIMITS, Retries, RUN_LIMITS, type Attempt, type TimeLimits } from './retries';
import { CREDENTIAL, stopOf, Transport, type Context } from './transport';
import { WriteRecord } from './writeRecord';

/** How many refusals of earlier retries one write skips before it reports one. */
const MAX_REPLAYS = 20;

type Read = Omit<ApiRequest, 'method'>;

/** BCTRL's API with retries, for one run of one node with one credential. */
export class Client {
	readonly connection: Connection;
	readonly version: ApiVersion;
	/** Tells its account from others, in which the same names may mean other things. */
	readonly account: string;
	/** In a retry of an execution, another retry of it may have used the same idempotency keys. */
	readonly isRetry: boolean;

	private readonly queue: RequestQueue;
	private readonly retries: Retries;
	private readonly shared = new Map<unknown, Map<string, unknown>>();

	constructor(
		private readonly transport: Transport,
		limits = RUN_LIMITS,
	) {
		const { context } = transport;
		this.connection = transport.connection;
		this.version = transport.connection.version;
		this.account = hashOf(transport.connection);
		this.isRetry = context.getMode?.() === 'retry';
		this.queue = new RequestQueue(stopOf(context));
		this.retries = new Retries(this.queue, limits);
	}

	static async open(context: Context, limits?: TimeLimits, itemIndex?: number): Promise<Client> {
		const credential = await context.getCredentials(CREDENTIAL, itemIndex);
		return new Client(new Transport(context, credential), limits);
	}

	/** A new client, which goes on after Stop and after this one has given up. */
	forCleanUp(): Client {
		return new Client(this.transport.withoutStop(), CLEAN_UP_LIMITS);
	}

	/** What `read` gives for these arguments. The items of the run share one result. */
	once<Args extends unknown[], T>(read: (client: Client, ...args: Args) => T, ...args: Args): T {
		const results = remembered(this.shared, read, () => new Map<string, unknown>());
		return remembered(results, JSON.stringify(args), () => read(this, ...args)) as T;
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
					: failureOfReply(await this.transport.asText(reply), this.transport, request);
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
		record = new WriteRecord(),
	): Promise<T> {
		const hasKeys = this.version.isDated;
		let replaysLeft = this.isRetry || record.sent ? MAX_REPLAYS : 0;
		let request = record.nextRequest(wanted, hasKeys);

		const attempt = async (): Promise<Attempt<T>> => {
			const { unconfirmed } = record;
			// Set first, as Stop saves the execution without waiting for the reply.
			record.unconfirmed = 'unanswered';
			const result = await this.attempt(
				request,
				expected,
				hasKeys ? record.idempotencyKey : undefined,
			);
			if ('body' in result) {
				record.useUpKey();
				record.resultId = (result.body as { id?: string }).id;
				return result;
			}
			record.noteFailure(result, unconfirmed);
			// A refusal that an earlier try met may not hold any more, so the next key gets a fresh answer.
			if (result.isReplay && !unconfirmed && !record.unconfirmed && replaysLeft-- > 0) {
				request = record.nextRequest(wanted, hasKeys);
				return await attempt();
			}
			return { ...result, isTransient: result.isTransient && (hasKeys || !record.unconfirmed) };
		};
		return await this.retries.run(request, attempt).catch((error: unknown) => {
			throw Problem.from(error).with(record.unconfirmedHint(hasKeys));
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
				this.queue.gaveUpWith = failureOfReply(reply, this.transport, request).problem;
			return reply;
		});
		return await this.caught(
			sent.then((reply) => {
				const parse = request.keepsDigits ? parseKeepingDigits : parseOrUndefined;
				const body = reply.statusCode < 300 ? parse(reply.body) : undefined;
				return body !== undefined && expected(body, reply.statusCode)
					? { body }
					: failureOfReply(reply, this.transport, request);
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

/** Makes something once for each client and set of arguments, so that it lasts for one run. */
export function perClient<Args extends unknown[], T>(
	make: (client: Client, ...args: Args) => T,
): (client: Client, ...args: Args) => T {
	const madeFor = oncePerObject(() => new Map<string, T>());
	return (client, ...args) =>
		remembered(madeFor(client), JSON.stringify(args), () => make(client, ...args));
}
