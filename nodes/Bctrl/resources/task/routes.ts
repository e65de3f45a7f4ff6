import type { IDataObject, JsonObject, JsonValue } from 'n8n-workflow';

import type { Client } from '../../http/client';
import type { List } from '../../http/pager';
import { objectWith, type ApiRequest } from '../../http/request';
import type { WriteRecord } from '../../http/writeRecord';
import { ifMissing, Problem } from '../../problem';
import type { Reference } from '../../run/reference';
import type { Activity } from '../../run/waiting';
import { isOver, type ToolCall } from '../toolCall/routes';

export type Artifact = { fileId: string; name: string; contentType: string; sizeBytes: number };

export type Task = {
	id: string;
	spaceId: string;
	conversationId: string;
	status: ToolCall['status'];
	input: JsonValue;
	output: JsonValue;
	artifacts: Artifact[];
	errorCode: string | null;
	errorMessage: string | null;
	inputRequest: { id: string; summary: string; schema?: JsonObject; viewUrl?: string } | null;
};

const TASKS_PATH = '/v1/tasks';

const isTask = (body: unknown): body is Task =>
	objectWith<Task>('id', 'status')(body) && Array.isArray(body.artifacts);

const taskPath = (id: string): string => `${TASKS_PATH}/${encodeURIComponent(id)}`;

const noSuchTask = (id: string): ((error: unknown) => never) =>
	ifMissing(
		`There is no task with the ID "${id}"`,
		"Check 'Task', and that 'Space' is the one that the task ran in",
	);

export const taskList = (space: string | undefined, query?: IDataObject): List<Task> => ({
	path: TASKS_PATH,
	space,
	query,
	keepsDigits: true,
	isEntry: isTask,
});

export const openQuestion = ({ status, inputRequest }: Task): Task['inputRequest'] =>
	status === 'awaiting_input' ? inputRequest : null;

export const taskActivity = (client: Client, space?: string): Activity<Task> => ({
	noun: 'task',
	read: async (id, settings) =>
		await client
			.read({ ...settings, path: taskPath(id), space, keepsDigits: true }, isTask)
			.catch(noSuchTask(id)),
	cancel: async (id, settings) =>
		await writeToTask(client, { space, ref: id }, { ...settings, route: 'cancel', body: {} }),
	stateOf: (task) => ({
		status: task.status,
		isOver: isOver(task),
		question: openQuestion(task)?.summary,
	}),
	factsOf: (taskId) => ({ taskId }),
	timeoutHint:
		"It goes on at BCTRL. Fetch its result with Task > Get, stop it with Task > Cancel, or raise 'Timeout'",
});

/** Unlike a call's start, it takes no query and so has no long poll. */
export async function startTask(
	client: Client,
	settings: Pick<ApiRequest, 'space' | 'body' | 'onStop'>,
	record: WriteRecord,
): Promise<Task> {
	const request: ApiRequest = { ...settings, method: 'POST', path: TASKS_PATH, keepsDigits: true };
	return await client.write(request, isTask, record).catch((error: unknown) => {
		const problem = Problem.from(error);
		throw problem.with(
			problem.facts.code?.startsWith('conversation.') &&
				"Check 'Conversation ID'. A conversation takes a new task only once its last one has ended",
		);
	});
}

/** Cancels or answers a task. If an earlier try did, it only reads the task. */
export async function writeToTask(
	client: Client,
	{ space, ref: id }: Omit<Reference, 'isName'>,
	{ route, ...settings }: { route: 'cancel' | 'input' } & Pick<ApiRequest, 'body' | 'onStop'>,
	record?: WriteRecord,
): Promise<Task> {
	if (record?.resultId) return await taskActivity(client, space).read(id, {});
	const path = `${taskPath(id)}/${route}`;
	return await client
		.write({ ...settings, method: 'POST', path, space, keepsDigits: true }, isTask, record)
		.catch(noSuchTask(id))
		.catch((error: unknown) => {
			throw Problem.from(error).with('', { taskId: id });
		});
}
