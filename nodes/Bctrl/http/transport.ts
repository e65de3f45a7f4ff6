import type {
	ICredentialDataDecryptedObject,
	IExecuteFunctions,
	IHookFunctions,
	ILoadOptionsFunctions,
} from 'n8n-workflow';

import { Problem } from '../problem';
import { readConnection, type Connection } from './connection';
import type { ApiRequest, Reply } from './request';

export type Context = IExecuteFunctions | IHookFunctions | ILoadOptionsFunctions;

const CREDENTIAL = 'bctrlApi';
const TIMEOUT_SECONDS = 30;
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
	async send(request: ApiRequest, idempotencyKey?: string): Promise<Reply> {
		const { method, path, space, query, body } = this.connection.version.placeSpace(request);
		const reply = (await this.context.helpers.httpRequestWithAuthentication.call(
			request.onStop ? withoutStop(this.context) : this.context,
			CREDENTIAL,
			{
				method,
				url: this.connection.baseUrl + path,
				qs: query,
				headers: {
					Accept: 'application/json',
					...(body !== undefined && { 'Content-Type': 'application/json' }),
					...(space && { 'BCTRL-Space': space }),
					...(idempotencyKey && { 'Idempotency-Key': idempotencyKey }),
				},
				body: body === undefined ? undefined : serialize(body),
				timeout: (TIMEOUT_SECONDS + (query?.wait ?? 0)) * 1000,
				encoding: 'text',
				disableFollowRedirect: true,
				ignoreHttpStatusErrors: true,
				returnFullResponse: true,
			},
			// Spares n8n from decrypting the credential for every request.
			{ credentialsDecrypted: { id: '', name: '', type: CREDENTIAL, data: this.credential } },
		)) as Reply;
		return { ...reply, body: this.mask(reply.body) };
	}

	mask(text: string): string {
		return this.keySpellings.reduce((result, key) => result.replaceAll(key, MASK), text);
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
