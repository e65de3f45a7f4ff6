import type { ICredentialDataDecryptedObject } from 'n8n-workflow';

import { hashOf, parseOrUndefined } from '../json';
import { parseKeepingDigits } from '../longNumbers';
import { oncePerObject, remembered } from '../memo';
import { NONE } from '../parse/cellText';
import { Problem, quote } from '../problem';
import { abortedBy } from '../run/internals';
import { readConnection, type ApiVersion, type Connection } from './connection';
import { abortOnSilence, saveWhole, type Destination } from './download';
import { failureOfError, failureOfReply } from './failure';
import type { ApiRequest, Expected } from './request';
import { AccountState, RequestQueue } from './requestQueue';
import { CLEAN_UP_LIMITS, Retries, RUN_LIMITS, type Attempt, type TimeLimits } from './retries';
import { CREDENTIAL, stopOf, Transport, type Context } from './transport';
import { WriteRecord } from './writeRecord';

/** How many refusals of earlier retries one write skips before it reports one. */
const MAX_REPLAYS = 20;

type Read = Omit<ApiRequest, 'method'>;

/** The clients of one run of one node: one for each account, all on one request queue. */
export class Clients {
	readonly queue: RequestQueue;
	private readonly byAccount = new Map<string, Client>();

	constructor(
		readonly context: Context,
		readonly limits = RUN_LIMITS,
	) {
		this.queue = new RequestQueue(limits.retryMs, stopOf(context));
	}

	readonly for = oncePerObject((credential: ICredentialDataDecryptedObject): Client => {
		const account = hashOf(readConnection(credential));
		return remembered(this.byAccount, account, () => new Client(this, credential, account));
	});
}

/** BCTRL's API with retries, for one account in one run. */
export class Client {
	readonly connection: Connection;
	readonly version: ApiVersion;
	/** In a retry of an execution, another retry of it may have used the same idempotency keys. */
	readonly isRetry: boolean;

	private readonly transport: Transport;
	private readonly retries: Retries;
	private readonly state = new AccountState();
	private readonly shared = new Map<unknown, Map<string, unknown>>();

	constructor(
		private readonly run: Clients,
		private readonly credential: ICredentialDataDecryptedObject,
		/** Tells its account from others, in which the same names may mean other things. */
		readonly account: string,
	) {
		this.transport = new Transport(run.context, credential, run.limits.replyMs);
		this.connection = this.transport.connection;
		this.version = this.connection.version;
		this.isRetry = run.context.getMode?.() === 'retry';
		this.retries = new Retries(run.queue, this.state, run.limits);
	}

	static async open(context: Context, limits?: TimeLimits, itemIndex?: number): Promise<Client> {
		return new Clients(context, limits).for(await context.getCredentials(CREDENTIAL, itemIndex));
	}

	/** The run's client for the subaccount that the node's form names, if it names one. */
	inSubaccount(id?: string): Client {
		const own = this.connection.subaccountId;
		if (id === undefined || id === own) return this;
		if (!own) return this.run.for({ ...this.credential, subaccountId: id });
		throw new Problem(
			`'Subaccount' is ${quote(id || NONE)}, but the credential is for the subaccount ${quote(own)}`,
			"Remove the option, or use a credential whose 'Subaccount ID' is empty",
		);
	}

	/** A new client, which goes on after Stop and after this one has given up. After Stop, n8n cannot read the credential again. */
	forCleanUp(): Client {
		return new Clients(abortedBy(this.run.context, undefined), CLEAN_UP_LIMITS).for(
			this.credential,
		);
	}

	/** What `read` gives for these arguments. The items of the run share one result. */
	once<Args extends unknown[], T>(read: (client: Client, ...args: Args) => T, ...args: Args): T {
		const results = remembered(this.shared, read, () => new Map<string, unknown>());
		return remembered(results, JSON.stringify(args), () => read(this, ...args)) as T;
	}

	/** Waits, unless Stop comes first. */
	async pause(ms: number): Promise<void> {
		await this.run.queue.pause(ms);
	}

	async read<T>(wanted: Read, expected: Expected<T>): Promise<T> {
		const request: ApiRequest = { ...wanted, method: 'GET' };
		return this.retries.run(request, () => this.attempt(request, expected));
	}

	/**
	 * Saves the reply's bytes as they arrive, and starts over if they break off.
	 * The destination may still be on its way, so that it costs no time.
	 */
	async download<T>(wanted: Read, destination: Promise<Destination<T>>): Promise<T> {
		const request: ApiRequest = { ...wanted, method: 'GET' };
		const attempt = async (): Promise<Attempt<T>> => {
			const transfer = new AbortController();
			try {
				const receive = () => this.transport.receive(request, transfer.signal);
				const reply = await this.run.queue.send(this.state, request, receive);
				const target = reply.statusCode === 200 && (await destination);
				const onData = abortOnSilence(transfer, this.run.limits.replyMs);
				return target
					? await saveWhole(reply.body, target, onData)
					: failureOfReply(await this.transport.asText(reply), this.transport, request);
			} catch (error) {
				return failureOfError(error, this.transport);
			} finally {
				// Closes the connection, if it is still open.
				transfer.abort();
			}
		};
		return this.retries.run(request, attempt);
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
			const idempotencyKey = hasKeys ? record.idempotencyKey : undefined;
			const result = await this.attempt({ ...request, idempotencyKey }, expected);
			if ('body' in result) {
				record.useUpKey();
				record.resultId = (result.body as { id?: string }).id;
				return result;
			}
			record.noteFailure(result, unconfirmed);
			// A refusal that an earlier try met may not hold any more, so the next key gets a fresh answer.
			if (result.isReplay && !unconfirmed && !record.unconfirmed && replaysLeft-- > 0) {
				request = record.nextRequest(wanted, hasKeys);
				return attempt();
			}
			return { ...result, isTransient: result.isTransient && (hasKeys || !record.unconfirmed) };
		};
		return this.retries.run(request, attempt).catch((error: unknown) => {
			throw Problem.from(error).with(record.unconfirmedHint(hasKeys));
		});
	}

	private async attempt<T>(request: ApiRequest, expected: Expected<T>): Promise<Attempt<T>> {
		try {
			const reply = await this.run.queue.send(this.state, request, async () => {
				const sent = await this.transport.send(request);
				// Before this request's slot goes to another with the same wrong key.
				if (sent.statusCode === 401) {
					this.run.queue.refuse(this.state, failureOfReply(sent, this.transport, request).problem);
				}
				return sent;
			});
			const parse = request.keepsDigits ? parseKeepingDigits : parseOrUndefined;
			const body = reply.statusCode < 300 ? parse(reply.body) : undefined;
			if (body !== undefined && expected(body, reply.statusCode)) return { body };
			return failureOfReply(reply, this.transport, request);
		} catch (error) {
			return failureOfError(error, this.transport);
		}
	}
}
