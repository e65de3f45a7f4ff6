import type { JsonObject, NodeApiError } from 'n8n-workflow';

import { isObject, parseOrUndefined } from '../json';
import { hideToken, Problem } from '../problem';
import type { ApiRequest, Reply } from './request';
import type { Transport } from './transport';

/** Why one attempt at a request came to nothing. */
export interface Failure {
	problem: Problem;
	/** Whether the same request may yet succeed. */
	isTransient: boolean;
	/**
	 * What became of a write.
	 * - `refused`: BCTRL decided against it.
	 * - `notProcessed`: it was turned away first, which says nothing of an earlier attempt.
	 * - `unanswered`: it may have taken effect, and its idempotency key will tell.
	 * - `unknown`: BCTRL says that it cannot tell either.
	 */
	outcome: 'refused' | 'notProcessed' | 'unanswered' | 'unknown';
	/** The reply is the stored one of an earlier request with the same idempotency key. */
	isReplay?: boolean;
	retryAfterMs?: number;
}

const CHECK_BASE_URL = "Check that the credential's 'Base URL' is the address of BCTRL's API";

const NEVER_CONNECTED = /ECONNREFUSED|EAI_AGAIN|ENOTFOUND|EPROTO|CERT|UNABLE_TO_VERIFY/;
const BROKEN_CONNECTION =
	/^(ECONN|ETIMEDOUT|EPIPE|EAI_AGAIN|E(HOST|NET)UNREACH|ENETDOWN|ERR_BAD_RESPONSE)/;

/** Refusals for the key, the balance or the rate, which may come before BCTRL looks at a request. */
const NOT_PROCESSED = [401, 402, 403, 429];

/** BCTRL's own SDK repeats no request whose reply says this, at whatever depth. */
const SAYS_UNKNOWN = /"(status|reasonClass)"\s*:\s*"(outcome_)?unknown"/;

export function failureOfError(error: unknown, transport: Transport): Failure {
	if (error instanceof Problem) {
		return { problem: error, isTransient: false, outcome: 'notProcessed' };
	}
	// n8n reports a system error's code as `httpCode`. A broken stream's error comes unwrapped.
	const { httpCode, messages, message } = error as NodeApiError;
	const code = httpCode ?? (error as { code?: string }).code ?? '';
	const reason = transport.mask(messages?.[0] ?? message);
	return {
		problem: new Problem(
			`No reply from ${transport.connection.baseUrl}: ${reason}`,
			`${CHECK_BASE_URL}, and that n8n can reach it`,
		),
		// A numeric code means that the reply began and then broke off.
		isTransient: BROKEN_CONNECTION.test(code) || /^\d+$/.test(code),
		outcome: NEVER_CONNECTED.test(code) ? 'notProcessed' : 'unanswered',
	};
}

export function failureOfReply(reply: Reply, transport: Transport, request: ApiRequest): Failure {
	const { statusCode: status, headers } = reply;
	const envelope = readEnvelope(parseOrUndefined(hideToken(reply.body)));
	const shown = request.holdsSecret ? withoutWords(envelope, status) : envelope;
	const problem = describe(reply, shown, transport);
	const { code = '', requestId } = problem.facts;
	const isUnknown = /outcome_unknown|uncertain/.test(code) || SAYS_UNKNOWN.test(reply.body);
	const mayPass = status >= 500 || [408, 429].includes(status) || code.endsWith('_in_progress');
	return {
		problem,
		isTransient: mayPass && !isUnknown,
		outcome: isUnknown ? 'unknown' : outcomeOf(status, problem),
		isReplay: (headers['bctrl-request-id'] ?? requestId) !== requestId,
		retryAfterMs: retryAfterMs(reply),
	};
}

/** Keeps only the codes of a refusal, whose words and details may repeat a secret in any spelling. */
function withoutWords({ message, code, requestId }: JsonObject, status: number): JsonObject {
	const own = `BCTRL answered ${status}, in words that are left out as they may repeat the secret`;
	return { message: message ? own : null, code, requestId };
}

function outcomeOf(status: number, { facts, origin }: Problem): Failure['outcome'] {
	if (status < 300 || status >= 500 || status === 408) return 'unanswered';
	if (facts.code?.startsWith('idempotency')) return 'unanswered';
	return origin.isBctrl && !NOT_PROCESSED.includes(status) ? 'refused' : 'notProcessed';
}

/** Reads the nested and the flat envelope alike, since the API version may be set wrongly. */
function readEnvelope(body: unknown): JsonObject {
	if (!isObject(body)) return {};
	if (typeof body.error === 'string') return { ...body, message: body.error };
	return isObject(body.error) ? body.error : {};
}

function describe(reply: Reply, envelope: JsonObject, transport: Transport): Problem {
	const { statusCode: httpStatus, headers, body } = reply;
	const [message, hint = '', code, requestId, location] = [
		envelope.message,
		envelope.hint,
		envelope.code,
		envelope.requestId ?? headers['bctrl-request-id'] ?? headers['x-request-id'],
		headers.location,
	].map((value) => (typeof value === 'string' ? transport.mask(value) : undefined));
	const details = isObject(envelope.details) ? envelope.details : undefined;
	const facts = { httpStatus, code, requestId, details };

	if (location && httpStatus >= 300 && httpStatus < 400) {
		const advice = "The key is never sent on. Put the final address in the credential's 'Base URL'";
		return new Problem(`The server redirects to ${location}`, advice, facts);
	}
	if (message) {
		return new Problem(message, hint, facts, { isBctrl: true }).with(
			httpStatus === 401 && "Check the credential's 'API Key'",
		);
	}
	const content = body.trimStart().startsWith('<') ? 'an HTML page' : 'unexpected content';
	return new Problem(
		`The server answered ${httpStatus} with ${content} instead of BCTRL's JSON`,
		httpStatus >= 500 ? 'Try again later' : CHECK_BASE_URL,
		facts,
	);
}

function retryAfterMs({ statusCode, headers }: Reply): number | undefined {
	const header = headers['retry-after'];
	if (!header) {
		const reset = statusCode === 429 ? Number(headers['ratelimit-reset']) : 0;
		return reset > 0 ? reset * 1000 : undefined;
	}
	const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
	return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
