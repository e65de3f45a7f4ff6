import express from 'express';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';

import type { Json } from './stand-in/state';

/** The arguments for the model's first tool, or a tool's name and its arguments. */
type Step = Json | [string, Json];

/**
 * An OpenAI-style model that makes each of `calls` in a turn of its own, then repeats what it was told, a line each.
 * `PROMPT` in the arguments stands for the user's message.
 */
export async function startScriptedModel() {
	const script = { calls: [] as Step[], tools: [] as Json[] };
	const app = express().use(express.json({ limit: '50mb' }));

	app.post('/chat/completions', ({ body: { messages, tools } }, response) => {
		script.tools = tools;
		const said = (by: string) =>
			messages.filter(({ role }) => role === by).map(({ content }) => content);
		const told = said('tool');
		const next = script.calls[told.length];
		const [name, args = {}] = Array.isArray(next) ? next : [tools[0].function.name, next];
		const call = { name, arguments: JSON.stringify(args).replaceAll('PROMPT', said('user')[0]) };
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
