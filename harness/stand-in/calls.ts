import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';

import { mayUseSecret } from './account';
import type { BrowserHost } from './browsers';
import type { StoredBrowser } from './browserState';
import { conforms } from './contract';
import { deliver } from './deliver';
import { PAGE_TOOLS } from './pages';
import { found, page, Refusal, type Call, type Route } from './route';
import { newId, timestamps, type Json, type State } from './state';
import type { ToolStore } from './tools';

/** Gives a call's result. To end the call otherwise, throw an error, which may have a `status` and be `retryable`. */
export type Behaviour = (input: Json, browser: StoredBrowser) => Json | Promise<Json>;

const isPending = (call: Json) => ['queued', 'running'].includes(call.status);

export class CallRunner {
	/** By tool name. A tool without one is a webhook to deliver to, or echoes its input. */
	readonly behaviours = new Map<string, Behaviour>(Object.entries(PAGE_TOOLS));

	private readonly changes = new EventEmitter().setMaxListeners(0);

	constructor(
		private readonly state: State,
		private readonly tools: ToolStore,
		private readonly browsers: BrowserHost,
		private readonly emit: (type: string, data: Json) => void,
	) {
		browsers.changes.on('ended', (id) => {
			for (const { call } of Object.values(state.calls)) {
				if (call.runtimeId === id) this.fail(call, { message: 'The browser has ended' });
			}
		});
	}

	routes(): Route[] {
		const path = '/v1/tool-calls/:id';
		const record = ({ params, spaceId }: Call) => {
			const stored = this.state.calls[params.id];
			return found(stored?.spaceId === spaceId ? stored : undefined, 'tool_call');
		};
		return [
			{
				method: 'post',
				path: '/v1/tools/:ref/calls',
				query: 'wait',
				body: 'createCall',
				handle: async (request) => {
					const call = await this.settled(this.start(request), request.query.wait);
					return { status: call.finishedAt ? 200 : 202, body: call };
				},
			},
			{
				method: 'get',
				path: '/v1/tool-calls',
				query: 'callPage',
				handle: ({ query, visibleSpaceIds }) => {
					const calls = Object.values(this.state.calls)
						.filter((stored) => visibleSpaceIds.includes(stored.spaceId))
						.map(({ call }) => call)
						.filter((call) =>
							['tool', 'status', 'taskId'].every((key) => (query[key] ?? call[key]) === call[key]),
						);
					return page(calls, query);
				},
			},
			{
				method: 'get',
				path,
				query: 'wait',
				handle: async (request) => ({
					body: await this.settled(record(request).call, request.query.wait),
				}),
			},
			{
				method: 'get',
				path: `${path}/result`,
				query: 'wait',
				handle: async (request) => {
					const call = await this.settled(record(request).call, request.query.wait);
					if (!call.finishedAt) return { status: 202, body: call };
					if (call.resultAvailable) return { body: record(request).result };
					throw new Refusal(404, 'tool.result_not_persisted', 'The call has no result');
				},
			},
			{
				method: 'post',
				path: `${path}/cancel`,
				handle: (request) => {
					const { call } = record(request);
					if (call.finishedAt)
						throw new Refusal(409, 'tool_call.state_invalid', 'The call has ended');
					this.fail(call, { status: 'canceled', message: 'Canceled by the caller' });
					return { body: call };
				},
			},
			{
				method: 'post',
				path: `${path}/respond`,
				body: 'answer',
				handle: (request) => {
					const { call } = record(request);
					if (!call.inputRequest) {
						throw new Refusal(409, 'tool.input_not_requested', 'The call asks for no input');
					}
					if (!conforms(call.inputRequest.schema, request.body)) {
						throw new Refusal(400, 'tool_call.response_invalid', 'The answer does not fit');
					}
					this.succeed(call, request.body);
					return { body: call };
				},
			},
		];
	}

	/** Calls a tool as a task's Agent does, and gives its result. */
	async callForTask({ id: taskId, spaceId }: Json, ref: string, input: Json): Promise<Json> {
		const scope = { spaceId, visibleSpaceIds: [spaceId], subaccountId: null };
		const call = this.start({ ...scope, params: { ref }, query: {}, body: { input } });
		Object.assign(call, { taskId });
		if (!call.finishedAt) await once(this.changes, call.id);
		if (call.error) throw call.error;
		return this.state.calls[call.id].result;
	}

	private start(request: Call): Json {
		const { input, runtimeId = null } = request.body;
		const tool = this.tools.get(request.params.ref, request);
		const spaceId = tool.spaceId ?? request.spaceId;
		if (!conforms(tool.inputSchema, input)) {
			throw new Refusal(400, 'tool.input_invalid', "The input does not fit the tool's schema");
		}
		const browser = runtimeId && this.browsers.get(runtimeId, request);
		if (browser && browser.browser.currentRun?.status !== 'active') {
			throw new Refusal(409, 'browser.not_running', 'The browser has no active run');
		}
		if (!browser && tool.runtimeTypes.length)
			throw new Refusal(400, 'runtime.required', 'Name a browser');

		const call = {
			id: newId('tc'),
			object: 'tool_call',
			tool: tool.name,
			status: 'running',
			callerType: 'api',
			runtimeId,
			...{ parentId: null, runId: null, taskId: null, spanId: null },
			...{ resultAvailable: false, inputRequest: null, error: null, finishedAt: null },
			...timestamps(),
			startedAt: timestamps().createdAt,
		};
		this.state.calls[call.id] = { call, spaceId, input };
		if (tool.name === 'human.request') this.ask(call, input);
		else {
			this.run(tool, input, browser).then(
				(result) => this.succeed(call, result),
				(error) => this.fail(call, error),
			);
		}
		return call;
	}

	private async run(
		{ name, implementation, spaceId }: Json,
		input: Json,
		browser: StoredBrowser,
	): Promise<Json> {
		const space = this.state.spaces.find(({ id }) => id === spaceId);
		if (implementation.authSecret && !mayUseSecret(space, implementation.authSecret)) {
			throw new Error('The Space may not use the secret (secrets.path_denied)');
		}
		const behaviour = this.behaviours.get(name);
		if (behaviour) return await behaviour(input, browser);
		if (implementation.type !== 'webhook') return { echo: input };
		const { url, timeoutMs } = implementation;
		const { status, data } = await deliver(url, JSON.stringify(input), {}, timeoutMs);
		if (status < 300) return data;
		const message = `The webhook answered ${status}: ${data?.message}`;
		throw Object.assign(new Error(message), { retryable: status >= 500 });
	}

	private ask(call: Json, { prompt, responseSchema: schema = {} }: Json): void {
		const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
		const viewUrl = `https://view.invalid/grants-access/${call.id}`;
		const inputRequest = { prompt, schema, expiresAt, handoff: false, viewUrl };
		Object.assign(call, { status: 'awaiting_input', inputRequest });
		this.emit('tool_input.requested', { toolCallId: call.id });
	}

	private succeed(call: Json, result: Json): void {
		this.state.calls[call.id].result = result;
		this.end(call, { status: 'succeeded', resultAvailable: result !== undefined });
	}

	private fail(call: Json, { status = 'failed', message, retryable = false }: Json): void {
		const code = status === 'failed' ? 'tool.host_failed' : `tool.outcome_${status}`;
		this.end(call, { status, error: { code, message, retryable } });
	}

	private end(call: Json, ending: Json): void {
		if (call.finishedAt) return;
		Object.assign(call, ending, { inputRequest: null, finishedAt: timestamps().updatedAt });
		this.changes.emit(call.id);
		const type = call.status === 'succeeded' ? 'tool_call.completed' : 'tool_call.failed';
		this.emit(type, { toolCallId: call.id });
	}

	private async settled(call: Json, waitSeconds = 0): Promise<Json> {
		if (isPending(call) && waitSeconds > 0) {
			const timeout = delay(waitSeconds * 1000, undefined, { ref: false });
			await Promise.race([once(this.changes, call.id), timeout]);
		}
		return { ...call };
	}
}
