import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';

import { accepted } from './agentContract';
import type { AgentStore } from './agents';
import type { CallRunner } from './calls';
import { conforms } from './contract';
import type { FileStore } from './files';
import { found, page, Refusal, type Call, type Route } from './route';
import { newId, timestamps, type Json, type State } from './state';
import { useTools, type TaskBehaviour, type Workplace } from './taskBehaviour';
import type { ToolStore } from './tools';
import type { EventHub } from './webhooks';

interface Services {
	state: State;
	agents: AgentStore;
	calls: CallRunner;
	events: EventHub;
	files: FileStore;
	tools: ToolStore;
}

const partsOf = (input: Json): Json[] =>
	typeof input === 'string' ? [{ type: 'text', text: input }] : input;

export class TaskRunner {
	/** By Agent name. An Agent without one uses its tools. */
	readonly behaviours = new Map<string, TaskBehaviour>();

	/** Every input that came without a question's ID, and so was taken as a new instruction. */
	readonly steering: Json[] = [];

	private readonly changes = new EventEmitter().setMaxListeners(0);

	constructor(private readonly services: Services) {}

	/** Oldest first. */
	get all(): Json[] {
		return Object.values(this.services.state.tasks);
	}

	routes(): Route[] {
		const path = '/v1/tasks/:id';
		const stored = ({ params, spaceId }: Call) => {
			const task = this.services.state.tasks[params.id];
			return found(task?.spaceId === spaceId ? task : undefined, 'task');
		};
		const unfinished = (call: Call) => {
			if (!stored(call).finishedAt) return stored(call);
			throw new Refusal(409, 'task.not_running', 'The task has ended');
		};
		return [
			{
				method: 'post',
				path: '/v1/tasks',
				body: accepted.createTask,
				handle: (call) => ({ status: 202, body: { ...this.start(call) } }),
			},
			{
				method: 'get',
				path: '/v1/tasks',
				query: accepted.taskPage,
				handle: (call) => page(this.matching(call), call.query),
			},
			{
				method: 'get',
				path,
				query: 'wait',
				handle: async (call) => ({ body: await this.settled(stored(call), call.query.wait) }),
			},
			{
				method: 'post',
				path: `${path}/cancel`,
				body: accepted.empty,
				handle: (call) => ({ body: this.end(unfinished(call), { status: 'canceled' }) }),
			},
			{
				method: 'post',
				path: `${path}/input`,
				body: accepted.taskInput,
				handle: (call) => ({ body: this.takeInput(unfinished(call), call.body) }),
			},
		];
	}

	/** An Agent that does not exist simply has no tasks. */
	private matching({ query, visibleSpaceIds }: Call): Json[] {
		return this.all.filter(({ spaceId, status, conversationId, agentId, createdAt }) => {
			const agentRefs = [undefined, agentId, this.services.state.agents[agentId]?.agent.name];
			return (
				visibleSpaceIds.includes(spaceId) &&
				agentRefs.includes(query.agent) &&
				(query.status ?? status) === status &&
				!(Date.parse(createdAt) <= Date.parse(query.from)) &&
				!(Date.parse(createdAt) >= Date.parse(query.to)) &&
				(query.conversation ?? conversationId) === conversationId
			);
		});
	}

	private start(call: Call): Json {
		const { agents, files, state } = this.services;
		const { input, conversation, outputSchema = null, metadata = null } = call.body;
		const stored = agents.get(call.body.agent, call);
		const { id: agentId, name, spaceId, promotedVersion } = stored.agent;
		const version = agents.version(stored, call.body.version ?? promotedVersion);
		for (const { fileId } of partsOf(input)) if (fileId) files.get(fileId, spaceId);
		if (outputSchema?.$schema) throw new Refusal(400, 'output.schema_invalid', 'Send no $schema');
		if (conversation) {
			const last = this.all.findLast(({ conversationId }) => conversationId === conversation);
			if (!found(last, 'conversation').finishedAt) {
				throw new Refusal(409, 'conversation.busy', 'The conversation is busy');
			}
		}
		const task = {
			...{ id: newId('task'), object: 'task', agentId, spaceId, status: 'queued' },
			...{ version: version.version, versionId: version.id },
			conversationId: conversation ?? newId('conv'),
			...{ input, outputSchema, metadata, output: null, artifacts: [], runs: [] },
			...{ errorCode: null, errorMessage: null, inputRequest: null, traceId: null },
			usage: { inputTokens: 0, outputTokens: 0 },
			...{ ...timestamps(), startedAt: null, finishedAt: null },
		};
		state.tasks[task.id] = task;
		this.run(task, this.behaviours.get(name) ?? useTools, version).then(
			(output = null) => this.end(task, { status: 'succeeded', output }),
			({ status, code = null, message = null }) =>
				this.end(task, {
					// A refusal, as for a deleted tool, has an HTTP status.
					status: typeof status === 'string' ? status : 'failed',
					errorCode: code,
					errorMessage: message,
				}),
		);
		return task;
	}

	private async run(task: Json, behaviour: TaskBehaviour, version: Json): Promise<Json> {
		await nextTurn();
		Object.assign(task, { status: 'running', startedAt: timestamps().createdAt });
		// The contract does not say that an Agent is held to the task's outputSchema.
		return await behaviour(this.workplace(task, version));
	}

	private workplace(task: Json, version: Json): Workplace {
		const { calls, files, tools } = this.services;
		const { id, spaceId } = task;
		return {
			parts: partsOf(task.input),
			outputSchema: task.outputSchema,
			tools: version.tools.map((ref: string) => tools.get(ref, { spaceId })),
			call: async (tool, input) => await calls.callForTask(task, tool.id, input),
			ask: async (...question) => await this.ask(task, ...question),
			attach(name, bytes, type) {
				const path = `tasks/${id}/${task.artifacts.length}`;
				const made = { filename: name, path, bytes, contentType: type, source: 'runtime' } as const;
				const { id: fileId, contentType, sizeBytes } = files.add(made, spaceId);
				task.artifacts.push({ fileId, name, contentType, sizeBytes });
			},
		};
	}

	private async ask(task: Json, summary: string, schema?: Json, kind = 'question'): Promise<Json> {
		const id = newId('inp');
		const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
		const viewUrl = `https://view.invalid/grants-access/${id}`;
		const inputRequest = { id, kind, summary, expiresAt, schema, viewUrl };
		Object.assign(task, { status: 'awaiting_input', inputRequest });
		this.changes.emit(task.id);
		void this.services.events.emit('task.awaiting_input', { taskId: task.id });
		return (await once(this.changes, id))[0];
	}

	private takeInput(task: Json, { requestId, input }: Json): Json {
		if (!requestId) {
			this.steering.push(input);
			return task;
		}
		if (!task.inputRequest) throw new Refusal(409, 'task.input_not_requested', 'Nothing is asked');
		if (task.inputRequest.id !== requestId) {
			throw new Refusal(409, 'task.input_request_mismatch', 'Another question is open');
		}
		if (!conforms(task.inputRequest.schema ?? {}, input)) {
			throw new Refusal(400, 'request.invalid', 'The answer does not fit');
		}
		Object.assign(task, { status: 'running', inputRequest: null });
		this.changes.emit(requestId, input);
		return { ...task };
	}

	private end(task: Json, ending: Json): Json {
		if (task.finishedAt) return task;
		Object.assign(task, ending, { inputRequest: null, finishedAt: timestamps().updatedAt });
		this.changes.emit(task.id);
		return task;
	}

	private async settled(task: Json, waitSeconds = 0): Promise<Json> {
		if (['queued', 'running'].includes(task.status) && waitSeconds > 0) {
			const timeout = delay(waitSeconds * 1000, undefined, { ref: false });
			await Promise.race([once(this.changes, task.id), timeout]);
		}
		return { ...task };
	}
}
