import type { ICredentialDataDecryptedObject, ILoadOptionsFunctions } from 'n8n-workflow';

import { Problem } from '../problem';
import { abortedBy, type RunContext, type TriggerContext } from '../run/internals';
import { readConnection, requireDated, UNVERSIONED_ROUTE, type Connection } from './connection';
import {
	GRACE_MS,
	timeLeft,
	withErrorListener,
	type ApiRequest,
	type Reply,
	type Stream,
} from './request';

export type Context = RunContext | TriggerContext | ILoadOptionsFunctions;

export const CREDENTIAL = 'bctrlApi';
const MASK = '[hidden BCTRL API key]';

/** n8n unpacks whatever comes compressed, even a file that is stored that way. */
const AS_STORED = { Accept: '*/*', 'Accept-Encoding': 'identity' };

/** Anything shorter is no real key, and masking it would mangle ordinary words. */
const SHORTEST_KEY = 8;

/** Sends one request through n8n's helper, and keeps the API key out of what comes back. */
export class Transport {
	readonly connection: Connection;
	private readonly keySpellings: string[];

	constructor(
		private readonly context: Context,
		private readonly credential: ICredentialDataDecryptedObject,
		private readonly replyMs: number,
	) {
		this.connection = readConnection(credential);
		const { apiKey } = this.connection;
		const inJson = JSON.stringify(apiKey).slice(1, -1);
		const spellings = [inJson, inJson.replaceAll('/', '\\/'), encodeURIComponent(apiKey)];
		this.keySpellings = apiKey.length < SHORTEST_KEY ? [] : [...new Set(spellings)];
	}

	/** Throws only when no reply arrives. */
	async send(request: ApiRequest): Promise<Reply> {
		const bytes = await request.content?.open();
		try {
			const reply = await this.exchange<string>(request, 'text', { bytes });
			return { ...reply, body: this.mask(reply.body) };
		} finally {
			// A request that ends early would leave the file open.
			if (bytes && !Buffer.isBuffer(bytes)) bytes.destroy();
		}
	}

	/** Like `send`, but the body is left unread. The signal aborts the request, as Stop does. */
	async receive(request: ApiRequest, signal: AbortSignal): Promise<Reply<Stream>> {
		const reply = await this.exchange<Stream>(request, 'stream', { signal });
		return { ...reply, body: withErrorListener(reply.body) };
	}

	async asText(reply: Reply<Stream>): Promise<Reply> {
		return { ...reply, body: this.mask(Buffer.concat(await reply.body.toArray()).toString()) };
	}

	mask(text: string): string {
		return this.keySpellings.reduce((result, key) => result.replaceAll(key, MASK), text);
	}

	private async exchange<Body>(
		request: ApiRequest,
		encoding: 'text' | 'stream',
		{ bytes, signal }: { bytes?: Buffer | Stream; signal?: AbortSignal },
	): Promise<Reply<Body>> {
		const { method, path, space, query, body, content, timeoutMs = this.replyMs } = request;
		const pollMs = (query?.wait ?? 0) * 1000;
		const { baseUrl, version } = this.connection;
		if (!UNVERSIONED_ROUTE.test(path)) requireDated(version, 'more than managing tools');
		const stop = request.finishesAfterStop ? undefined : stopOf(this.context);
		return (await this.context.helpers.httpRequestWithAuthentication.call(
			abortedBy(this.context, signal && stop ? AbortSignal.any([signal, stop]) : (signal ?? stop)),
			CREDENTIAL,
			{
				method,
				url: baseUrl + path,
				qs: query,
				headers: {
					...(encoding === 'text' ? { Accept: 'application/json' } : AS_STORED),
					...(body !== undefined && { 'Content-Type': 'application/json' }),
					...(content && { 'Content-Type': content.type, 'Content-Length': content.length }),
					...(space && version.isDated && { 'BCTRL-Space': space }),
					...(request.idempotencyKey && { 'Idempotency-Key': request.idempotencyKey }),
				},
				body: body === undefined ? (bytes as Buffer) : serialize(body),
				timeout: Math.min(pollMs + timeoutMs, Math.max(pollMs, timeLeft(request)) + GRACE_MS),
				encoding,
				disableFollowRedirect: true,
				ignoreHttpStatusErrors: true,
				returnFullResponse: true,
			},
			// Spares n8n from decrypting the credential for every request.
			{ credentialsDecrypted: { id: '', name: '', type: CREDENTIAL, data: this.credential } },
		)) as Reply<Body>;
	}
}

/** Bytes, because n8n drops a body of `{}`, `false`, `0` or `null`. */
function serialize(body: unknown): Buffer {
	const text = JSON.stringify(body);
	if (!text.includes(MASK)) return Buffer.from(text);
	throw new Problem(
		`A value to be sent holds "${MASK}" in place of the key, which the node never outputs`,
		'Give that value again in full',
	);
}

export const stopOf = (context: Context): AbortSignal | undefined =>
	'getExecutionCancelSignal' in context ? context.getExecutionCancelSignal() : undefined;
