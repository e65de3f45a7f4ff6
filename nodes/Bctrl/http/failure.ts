import type { NodeApiError } from 'n8n-workflow';

import { isObject, parseOrUndefined } from '../json';
import { Problem } from '../problem';
import { LONGEST_WAIT_MS } from './rateLimiter';
import type { Transport } from './transport';
import type { Reply } from './request';
import { mismatchHint, readEnvelope } from './versions';

/** Why one attempt at a request came to nothing. */
export interface Failure {
	problem: Problem;
	/** Whether the same request may yet succeed. */
	isTransient: boolean;
	/** For a write: BCTRL decided against it, never looked at it, or may have applied it. */
	outcome: 'refused' | 'unseen' | 'unknown';
	retryAfterMs?: number;
}

const CHECK_BASE_URL = "Check that the credential's 'Base URL' is the address of BCTRL's API";

const SAYS_UNKNOWN = /outcome_unknown|uncertain/;
const NEVER_CONNECTED = /ECONNREFUSED|EAI_AGAIN|ENOTFOUND|CERT|UNABLE_TO_VERIFY/;
const BROKEN_CONNECTION =
	/^(ECONN|ETIMEDOUT|EPIPE|EAI_AGAIN|E(HOST|NET)UNREACH|ENETDOWN|ERR_BAD_RESPONSE)/;

export function failureOfError(error: unknown, transport: Transport): Failure {
	if (error instanceof Problem) return { problem: error, isTransient: false, outcome: 'unseen' };
	// n8n reports a system error's code as `httpCode`.
	const { httpCode, messages, message } = error as NodeApiError;
	const code = httpCode ?? '';
	const reason = transport.mask(messages?.[0] ?? message);
	return {
		problem: new Problem(
			`No reply from ${transport.connection.baseUrl}: ${reason}`,
			`${CHECK_BASE_URL}, and that n8n can reach it`,
		),
		// A numeric code means that the reply began and then broke off.
		isTransient: BROKEN_CONNECTION.test(code) || /^\d+$/.test(code),
		outcome: NEVER_CONNECTED.test(code) ? 'unseen' : 'unknown',
	};
}

export function failureOfReply(reply: Reply, transport: Transport): Failure {
	const status = reply.statusCode;
	const problem = describe(reply, transport);
	const { code = '' } = problem.facts;
	const mayPass = status >= 500 || [408, 429].includes(status) || code.endsWith('_in_progress');
	const waitMs = retryAfterMs(reply);
	const tooLong =
		waitMs !== undefined &&
		waitMs > LONGEST_WAIT_MS &&
		`BCTRL asks for a wait of ${Math.ceil(waitMs / 1000)} seconds, which is too long to sit out. Run the node again after that`;
	return {
		problem: problem
			.with(tooLong)
			.with(status === 401 && "Check the credential's 'API Key'")
			.with(status >= 400 && status < 500 && mismatchHint(transport.connection.version, reply)),
		isTransient: mayPass && !tooLong && !SAYS_UNKNOWN.test(code),
		outcome: outcomeOf(status, code),
		retryAfterMs: waitMs,
	};
}

function outcomeOf(status: number, code: string): Failure['outcome'] {
	if (status < 300 || status >= 500 || status === 408) return 'unknown';
	if (code.startsWith('idempotency') || SAYS_UNKNOWN.test(code)) return 'unknown';
	return code && ![401, 403, 429].includes(status) ? 'refused' : 'unseen';
}

function describe({ statusCode: httpStatus, headers, body }: Reply, transport: Transport): Problem {
	const envelope = readEnvelope(parseOrUndefined(body)) ?? {};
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
	if (message) return new Problem(message, hint, facts);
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
