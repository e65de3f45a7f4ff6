import type {
	ICredentialDataDecryptedObject,
	IExecuteFunctions,
	IHookFunctions,
	ILoadOptionsFunctions,
	ISupplyDataFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { Problem } from '../problem';
import { abortedBy } from '../run/internals';
import { hasRoute, readConnection, unsupported, type Connection } from './connection';
import { withErrorListener, type ApiRequest, type Reply, type Stream } from './request';

export type Context =
	| IExecuteFunctions
	| IHookFunctions
	| ILoadOptionsFunctions
	| ISupplyDataFunctions
	| IWebhookFunctions;

export interface Sending {
	timeoutMs: number;
	idempotencyKey?: string;
	/** Aborts the request, as Stop does. */
	signal?: AbortSignal;
}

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
	) {
		this.connection = readConnection(credential);
		const { apiKey } = this.connection;
		const inJson = JSON.stringify(apiKey).slice(1, -1);
		const spellings = [inJson, inJson.replaceAll('/', '\\/'), encodeURIComponent(apiKey)];
		this.keySpellings = apiKey.length < SHORTEST_KEY ? [] : [...new Set(spellings)];
	}

	/** Throws only when no reply arrives. */
	async send(request: ApiRequest, sending: Sending): Promise<Reply> {
		const bytes = await request.content?.open();
		try {
			const reply = await this.exchange<string>(request, sending, 'text', bytes);
			return { ...reply, body: this.mask(reply.body) };
		} finally {
			// A request that ends early would leave the file open.
			if (bytes && !Buffer.isBuffer(bytes)) bytes.destroy();
		}
	}

	/** Like `send`, but the body is left unread. */
	async receive(request: ApiRequest, sending: Sending): Promise<Reply<Stream>> {
		const reply = await this.exchange<Stream>(request, sending, 'stream');
		return { ...reply, body: withErrorListener(reply.body) };
	}

	async asText(reply: Reply<Stream>): Promise<Reply> {
		return { ...reply, body: this.mask(Buffer.concat(await reply.body.toArray()).toString()) };
	}

	mask(text: string): string {
		return this.keySpellings.reduce((result, key) => result.replaceAll(key, MASK), text);
	}

	private async exchange<Body>(
		{ method, path, space, query, body, content, finishesAfterStop }: ApiRequest,
		{ timeoutMs, idempotencyKey, signal }: Sending,
		encoding: 'text' | 'stream',
		bytes?: Buffer | Stream,
	): Promise<Reply<Body>> {
		const { baseUrl, version } = this.connection;
		if (!hasRoute(version, path)) throw unsupported(version, 'more than managing tools');
		const stop = finishesAfterStop ? undefined : stopOf(this.context);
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
					...(idempotencyKey && { 'Idempotency-Key': idempotencyKey }),
				},
				body: body === undefined ? (bytes as Buffer) : serialize(body),
				timeout: timeoutMs,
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
