import express from 'express';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

import type { Json } from './stand-in/state';

/** The least that an MCP server can do: each request costs the latency and nothing else, and a tool without a `result` echoes its input. */
export async function startMcpServer(tools: Json[], latencyMs = 0, tls?: https.ServerOptions) {
	const answers = {
		initialize: ({ protocolVersion }: Json) => ({
			protocolVersion,
			capabilities: { tools: {} },
			serverInfo: { name: 'benchmark', version: '1' },
		}),
		'tools/list': () => ({ tools }),
		'tools/call': (call: Json) =>
			tools.find(({ name }) => name === call.name).result ?? {
				content: [{ type: 'text', text: JSON.stringify(call.arguments) }],
			},
	};
	const seen = { requests: 0 };
	const app = express().use(express.json());
	app.all('/mcp', async ({ method, body }, response) => {
		seen.requests++;
		await delay(latencyMs);
		if (method !== 'POST') return void response.sendStatus(405);
		if (body.id === undefined) return void response.sendStatus(202);
		response.json({ jsonrpc: '2.0', id: body.id, result: answers[body.method](body.params) });
	});

	const server = (tls ? https.createServer(tls, app) : http.createServer(app)).listen(
		0,
		'127.0.0.1',
	);
	await once(server, 'listening');
	const url = `http${tls ? 's' : ''}://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
	return { url, seen, close: () => server.close().closeAllConnections() };
}
