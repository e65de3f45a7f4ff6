import type {
	ICredentialDataDecryptedObject,
	IExecuteFunctions,
	IHookFunctions,
	ILoadOptionsFunctions,
	ISupplyDataFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';

import { Problem } from '../problem';
import { readConnection, type Connection } from './connection';
import type { ApiRequest, Reply, Stream } from './request';

export type Context =
	| IExecuteFunctions
	| IHookFunctions
	| ILoadOptionsFunctions
	| ISupplyDataFunctions
	| IWebhookFunctions;

export interface Sending {
	timeoutMs: number;
	idempotencyKey?: string;
}

const CREDENTIAL = 'bctrlApi';
const MASK = '[hidden BCTRL API key]';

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

	static async open(context: Context): Promise<Transport> {
		return new Transport(context, await context.getCredentials(CREDENTIAL));
	}

	/** Throws only when no reply arrives. */
	async send(request: ApiRequest, sending: Sending): Promise<Reply> {
		const reply = await this.exchange<string>(request, sending, 'text');
		return { ...reply, body: this.mask(reply.body) };
	}

	/** Like `send`, but the body of a 200 is left unread in `stream`. */
	async receive(request: ApiRequest, sending: Sending): Promise<Reply & { stream?: Stream }> {
		const { body: stream, ...reply } = await this.exchange<Stream>(request, sending, 'stream');
		if (reply.statusCode === 200) return { ...reply, body: '', stream };
		return { ...reply, body: this.mask(Buffer.concat(await stream.toArray()).toString()) };
	}

	mask(text: string): string {
		return this.keySpellings.reduce((result, key) => result.replaceAll(key, MASK), text);
	}

	private async exchange<Body>(
		{ method, path, space, query, body, content, onStop }: ApiRequest,
		{ timeoutMs, idempotencyKey }: Sending,
		encoding: 'text' | 'stream',
	): Promise<Reply<Body>> {
		const { baseUrl, version } = this.connection;
		return (await this.context.helpers.httpRequestWithAuthentication.call(
			onStop ? withoutStop(this.context) : this.context,
			CREDENTIAL,
			{
				method,
				url: baseUrl + path,
				qs: query,
				headers: {
					Accept: encoding === 'text' ? 'application/json' : '*/*',
					...(body !== undefined && { 'Content-Type': 'application/json' }),
					...(content && { 'Content-Type': content.type, 'Content-Length': content.length }),
					...(space && version.isDated && { 'BCTRL-Space': space }),
					...(idempotencyKey && { 'Idempotency-Key': idempotencyKey }),
				},
				body: body === undefined ? ((await content?.open()) as Buffer) : serialize(body),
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

/** The helper aborts a request on the signal of the context that it is called on. */
const withoutStop = (context: Context): Context =>
	Object.assign(Object.create(context) as Context, { getExecutionCancelSignal: () => undefined });
