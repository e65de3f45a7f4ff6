import express from 'express';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';

import type { Json } from './stand-in/state';

/** The arguments for the model's first tool, or a tool's name and its arguments. */
type Step = Json | [string, Json];

/** A call or, without one, the final answer. */
interface Turn {
	id: string;
	call?: { name: string; args: Json };
	text: string;
}

/** How one provider's API writes a conversation. */
interface Dialect {
	path: string | RegExp;
	read(body: Json): { tools: Json[]; prompt: string; told: string[] };
	write(turn: Turn): Json;
}

const textOf = (content: Json): string =>
	typeof content === 'string' ? content : content.map(({ text }: Json) => text).join('');

const promptIn = (messages: Json[]) => textOf(messages.find(({ role }) => role === 'user').content);

const DIALECTS: Dialect[] = [
	{
		path: '/chat/completions',
		read: ({ tools, messages }) => ({
			tools,
			prompt: promptIn(messages),
			told: messages
				.filter(({ role }: Json) => role === 'tool')
				.map(({ content }: Json) => content),
		}),
		write({ id, call, text }) {
			const called = call && { name: call.name, arguments: JSON.stringify(call.args) };
			const message = called
				? { content: null, tool_calls: [{ id, type: 'function', function: called }] }
				: { content: text };
			const choice = {
				index: 0,
				message: { role: 'assistant', ...message },
				finish_reason: call ? 'tool_calls' : 'stop',
			};
			return { id, object: 'chat.completion', choices: [choice] };
		},
	},
	{
		path: '/responses',
		read: ({ tools, input }) => ({
			tools,
			prompt: promptIn(input),
			told: input.flatMap(({ output }: Json) => output ?? []),
		}),
		write({ id, call, text }) {
			const output = call
				? {
						type: 'function_call',
						call_id: id,
						name: call.name,
						arguments: JSON.stringify(call.args),
					}
				: {
						type: 'message',
						role: 'assistant',
						content: [{ type: 'output_text', text, annotations: [] }],
					};
			return { id, object: 'response', status: 'completed', output: [{ id, ...output }] };
		},
	},
	{
		path: '/v1/messages',
		read: ({ tools, messages }) => ({
			tools,
			prompt: promptIn(messages),
			told: messages
				.flatMap(({ content }: Json) => content)
				.filter(({ type }: Json) => type === 'tool_result')
				.map(({ content }: Json) => textOf(content)),
		}),
		write: ({ id, call, text }) => ({
			id,
			type: 'message',
			role: 'assistant',
			content: [
				call ? { type: 'tool_use', id, name: call.name, input: call.args } : { type: 'text', text },
			],
			stop_reason: call ? 'tool_use' : 'end_turn',
			usage: { input_tokens: 1, output_tokens: 1 },
		}),
	},
	{
		path: /:generateContent$/,
		read: ({ tools, contents }) => ({
			tools: tools[0].functionDeclarations,
			prompt: textOf(contents[0].parts),
			told: contents
				.flatMap(({ parts }: Json) => parts)
				.flatMap(({ functionResponse }: Json) => functionResponse?.response.result ?? []),
		}),
		write({ call, text }) {
			const parts = [call ? { functionCall: call } : { text }];
			return {
				candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
			};
		},
	},
];

/**
 * A model with the APIs of OpenAI, Anthropic and Gemini. It makes each of `calls` in a turn of its own,
 * then repeats what it was told, a line each. `PROMPT` in the arguments stands for the user's message.
 */
export async function startScriptedModel() {
	const script = { calls: [] as Step[], tools: [] as Json[] };
	const app = express().use(express.json({ limit: '50mb' }));

	for (const { path, read, write } of DIALECTS) {
		app.post(path, ({ body }, response) => {
			const { tools, prompt, told } = read(body);
			script.tools = tools;
			const next = script.calls[told.length];
			const [name, args = {}] = Array.isArray(next)
				? next
				: [(tools[0].function ?? tools[0]).name, next];
			const call = next && {
				name,
				args: JSON.parse(JSON.stringify(args).replaceAll('PROMPT', prompt)),
			};
			response.json(write({ id: `call_${told.length}`, call, text: told.join('\n') }));
		});
	}

	const server = app.listen(0, '127.0.0.1');
	await once(server, 'listening');
	const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
	return { url, script, close: () => server.close().closeAllConnections() };
}
