import type { IDataObject, JsonObject, JsonValue } from 'n8n-workflow';

import { Problem } from '../../problem';
import type { Client, WriteLog } from '../../http/client';
import { MAX_IN_FLIGHT } from '../../http/requestQueue';
import type { List } from '../../http/pager';
import { isToolCall, type ApiRequest, type ToolCall } from '../../http/request';
import { requireFeature, toolPath } from '../../http/versions';

/** Short, because Stop cannot cancel a call until this first reply has given its ID. */
const START_WAIT_SECONDS = 1;

/** Half the API's longest wait, as proxies often cut a silent connection after a minute. */
const POLL_SECONDS = 30;

const SHORTEST_POLL_MS = 500;

const callPath = (id: string): string => `/v1/tool-calls/${encodeURIComponent(id)}`;

const isResult = (_body: unknown, status: number): _body is JsonValue => status === 200;

export const isPending = ({ status }: ToolCall): boolean => ['queued', 'running'].includes(status);

/** The tool calls of one Space. */
export class ToolCalls {
	/** With more calls than there may be requests in flight, none may hold its place for long. */
	private readonly takesTurns: boolean;

	constructor(
		private readonly client: Client,
		private readonly space?: string,
		concurrency = 1,
	) {
		requireFeature(client.version, 'tool calls');
		this.takesTurns = concurrency > MAX_IN_FLIGHT;
	}

	list(query: IDataObject): List<ToolCall> {
		return { path: '/v1/tool-calls', space: this.space, query, isEntry: isToolCall };
	}

	async start(
		ref: string,
		body: { input: JsonObject; runtimeId?: string },
		wait: boolean,
		log: WriteLog,
	): Promise<ToolCall> {
		const query = { wait: wait && !this.takesTurns ? START_WAIT_SECONDS : 0 };
		return await this.post({ path: `${toolPath(ref)}/calls`, query, body, onStop: 'finish' }, log);
	}

	async get(id: string, wait = 0): Promise<ToolCall> {
		const request = { path: callPath(id), space: this.space, query: { wait } };
		return await this.client.read(request, isToolCall);
	}

	async cancel(id: string, log: WriteLog, onStop?: 'send'): Promise<ToolCall> {
		return await this.post({ path: `${callPath(id)}/cancel`, onStop }, log);
	}

	async respond(id: string, answer: JsonValue, log: WriteLog): Promise<ToolCall> {
		return await this.post({ path: `${callPath(id)}/respond`, body: answer }, log);
	}

	/** Long-polls until the call ends or asks a question. */
	async waitFor(started: ToolCall, timeoutSeconds: number, since: number): Promise<ToolCall> {
		const deadline = since + timeoutSeconds * 1000;
		let call = started;
		while (isPending(call)) {
			const now = Date.now();
			if (now >= deadline) {
				throw new Problem(
					`The tool call ${call.id} is still ${call.status} after ${timeoutSeconds} s`,
					"It goes on at BCTRL. Fetch its result with Tool Call > Get, or raise 'Timeout'",
					{ callId: call.id },
				);
			}
			call = await this.get(
				call.id,
				Math.min(this.takesTurns ? 1 : POLL_SECONDS, Math.ceil((deadline - now) / 1000)),
			);
			if (isPending(call)) await this.client.gate.pause(now + SHORTEST_POLL_MS - Date.now());
		}
		return call;
	}

	/** The result is nested so that n8n never takes an `error` key in it for a failure. */
	async withResult(call: ToolCall): Promise<IDataObject> {
		if (call.status !== 'succeeded' || !call.resultAvailable) return { call };
		const request = { path: `${callPath(call.id)}/result`, space: this.space };
		return { call, result: await this.client.read(request, isResult) };
	}

	private async post(request: Omit<ApiRequest, 'method'>, log: WriteLog): Promise<ToolCall> {
		const post: ApiRequest = { ...request, method: 'POST', space: this.space };
		return await this.client.write(post, isToolCall, log);
	}
}
