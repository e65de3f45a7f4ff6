import express from 'express';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';

import type { Json } from '../../harness/stand-in/state';

/** An OpenAI-style model that calls its first tool with each of `calls`, then repeats what it was told. */
export async function startScriptedModel() {
	const script = { calls: [] as Json[], tools: [] as Json[] };
	const app = express().use(express.json());

	app.post('/chat/completions', ({ body: { messages, tools } }, response) => {
		script.tools = tools;
		const told = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
		const next = script.calls[told.length];
		const call = { name: tools[0].function.name, arguments: JSON.stringify(next) };
		const message = next
			? {
					content: null,
					tool_calls: [{ id: `call_${told.length}`, type: 'function', function: call }],
				}
			: { content: told.join('\n') };
		const choice = {
			index: 0,
			message: { role: 'assistant', ...message },
			finish_reason: next ? 'tool_calls' : 'stop',
		};
		response.json({ id: `chat_${told.length}`, object: 'chat.completion', choices: [choice] });
	});

	const server = app.listen(0, '127.0.0.1');
	await once(server, 'listening');
	const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
	return { url, script, close: () => server.close().closeAllConnections() };
}
