import axios from 'axios';
import express from 'express';
import { once } from 'node:events';
import type { Server } from 'node:http';

import type { Json } from '../../harness/stand-in/state';

/** Headers whose values are shown. Any other may be a signature or a key. */
const HARMLESS =
	/^(accept|content-|user-agent|connection|webhook-(id|timestamp)|bctrl-(version|request-id))/;

const SECRET_KEY = /token|secret|password|signature|authorization|url$/i;

export interface Recording {
	method: string;
	path: string;
	query: Json;
	headers: Json;
	body: Json;
	/** What n8n answered. */
	status: number;
}

/** Stands between the public address and n8n. It passes on webhooks only, and notes each without its secrets. */
export class Recorder {
	readonly recordings: Recording[] = [];
	private server?: Server;

	async listen(port: number, n8nUrl: string): Promise<void> {
		const app = express().use(express.raw({ type: () => true, limit: '5mb' }));
		app.all(
			'/webhook/:id/webhook',
			async ({ method, params, path, query, headers, body }, response) => {
				const reply = await axios.request({
					method,
					url: `${n8nUrl}/webhook/${encodeURIComponent(params.id)}/webhook`,
					params: query,
					headers: { ...headers, host: undefined },
					data: body,
					responseType: 'arraybuffer',
					proxy: false,
					validateStatus: null,
				});
				this.recordings.push({
					method,
					path,
					query: hidden(query, () => true),
					headers: hidden(headers, (name) => !HARMLESS.test(name)),
					body: withoutSecrets(String(body ?? '')),
					status: reply.status,
				});
				response.status(reply.status).type('json').send(reply.data);
			},
		);
		this.server = app.listen(port, '127.0.0.1');
		await once(this.server, 'listening');
	}

	receivedBy({ webhookId }: { webhookId: string }): Recording[] {
		return this.recordings.filter(({ path }) => path.includes(webhookId));
	}

	close(): void {
		this.server?.close().closeAllConnections();
	}
}

const shapeOf = (value: unknown) => `[hidden, ${String(value).length} characters]`;

const hidden = (fields: object, isSecret: (name: string) => boolean) =>
	Object.fromEntries(
		Object.entries(fields).map(([name, value]) => [name, isSecret(name) ? shapeOf(value) : value]),
	);

function withoutSecrets(body: string): Json {
	const isSecret = (key: string, value: unknown) =>
		typeof value === 'string' && (SECRET_KEY.test(key) || /:\/\/|whsec_|bctrl_/.test(value));
	try {
		return JSON.parse(body, (key, value) => (isSecret(key, value) ? shapeOf(value) : value));
	} catch {
		return shapeOf(body);
	}
}
