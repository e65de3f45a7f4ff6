import { randomUUID } from 'node:crypto';

import { parseOrUndefined } from '../json';
import { Problem } from '../problem';
import { failureOfError, failureOfReply, type Failure } from './failure';
import { Gate } from './requestQueue';
import { findSpaceId } from '../resources/space/routes';
import { Transport, type Context } from './transport';
import type { ApiRequest, Expected } from './request';
import type { ApiVersion } from './versions';

const MAX_FAULTS = 6;
const MAX_THROTTLES = 12;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 8000;

const RESENT_SAFELY =
	'The request may have taken effect. Retry On Fail, or retrying this execution, will not apply it twice';
const NOT_RESENT =
	'The request may have taken effect, and the API version "unversioned" has no safe way to send it again. Check the tool in BCTRL';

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

/** BCTRL's API with retries, for one run of one node. */
export class Client {
	readonly version: ApiVersion;
	private readonly spaceIds = new Map<string, Promise<string>>();

	private constructor(
		private readonly transport: Transport,
		readonly gate: Gate,
	) {
		this.version = transport.connection.version;
	}

	static async open(context: Context, stop?: AbortSignal): Promise<Client> {
		return new Client(await Transport.open(context), new Gate(stop));
	}

	async read<T>(wanted: Omit<ApiRequest, 'method'>, expected: Expected<T>): Promise<T> {
		const request = await this.withPlainSpace({ ...wanted, method: 'GET' });
		return await this.retry(request, async () => await this.attempt(request, expected));
	}

	async write<T>(wanted: ApiRequest, expected: Expected<T>, log: WriteLog): Promise<T> {
		const request = log.open ?? (await this.withPlainSpace(wanted));
		const key = this.version.idempotentWrites ? `${log.id}-${log.settled}` : undefined;
		if (log.open && !key) throw new Problem('An earlier try got no clear answer', NOT_RESENT);

		return await this.retry(request, async () => {
			const wasOpen = log.open;
			// Set first, as Stop saves the execution without waiting for the reply.
			log.open = request;
			const result = await this.attempt(request, expected, key);
			if ('body' in result || result.outcome === 'refused') {
				log.open = undefined;
				log.settled++;
				return result;
			}
			if (result.outcome === 'unseen') log.open = wasOpen;
			const { problem, isTransient } = result;
			return {
				...result,
				isTransient: isTransient && (key !== undefined || problem.facts.httpStatus === 429),
				problem: log.open ? problem.with(key ? RESENT_SAFELY : NOT_RESENT) : problem,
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

	private async retry<T>(request: ApiRequest, attempt: () => Promise<Attempt<T>>): Promise<T> {
		let faults = 0;
		let throttles = 0;
		for (;;) {
			const result = await attempt();
			if ('body' in result) return result.body;

			const { problem, isTransient, retryAfterMs = 0 } = result;
			const isThrottled = problem.facts.httpStatus === 429;
			if (!isTransient) throw problem;
			if (isThrottled ? ++throttles === MAX_THROTTLES : ++faults === MAX_FAULTS) {
				throw problem.with(`Gave up after ${faults + throttles} attempts`);
			}
			await this.gate.pause(
				Math.max(retryAfterMs, backoff(isThrottled ? throttles : faults)),
				request,
			);
		}
	}

	private async attempt<T>(
		request: ApiRequest,
		expected: Expected<T>,
		key?: string,
	): Promise<Attempt<T>> {
		const { gate, transport } = this;
		return await gate
			.pass<Attempt<T>>(request, async (pacer) => {
				const reply = await transport.send(request, key).finally(() => pacer.finish());
				const { statusCode, headers } = reply;
				if (statusCode !== 429) pacer.accepted(Date.now(), headers);
				const body = statusCode < 300 ? parseOrUndefined(reply.body) : undefined;
				if (body !== undefined && expected(body, statusCode)) return { body };

				const failure = failureOfReply(reply, transport);
				if (statusCode === 429) pacer.refused(Date.now(), failure.retryAfterMs ?? 1000);
				const isHopeless = statusCode === 401 || (statusCode === 429 && !failure.isTransient);
				if (isHopeless) gate.closedBy = failure.problem;
				return failure;
			})
			.catch((error: unknown) => failureOfError(error, transport));
	}
}

/** Doubles with each attempt; the jitter keeps parallel items from returning together. */
const backoff = (attempt: number): number =>
	Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
