import type { JsonObject, JsonValue } from 'n8n-workflow';

import { locator, picker } from '../../form/picker';
import { objectWith } from '../../http/request';
import { isObject, listOf } from '../../json';
import { idOf } from '../../run/reference';
import { activityKind, type Status } from '../activity/kind';
import { readSpace } from '../space/locator';

type Artifact = { fileId: string; name: string; contentType: string; sizeBytes: number };

export type Task = {
	id: string;
	spaceId: string;
	status: Status;
	input: JsonValue;
	output: JsonValue;
	outputSchema: JsonObject | null;
	artifacts: Artifact[];
	errorCode: string | null;
	errorMessage: string | null;
	inputRequest: { id: string; kind: string; summary: string; schema?: JsonObject } | null;
};

const idField = locator(
	{
		displayName: 'Task',
		name: 'taskId',
		required: true,
		description: "Its ID is under 'task' in the output of Run and of Get Many",
	},
	'searchTasks',
	{ id: 'e.g. task_u3fQ…' },
);

export const openQuestion = ({ status, inputRequest }: Task): Task['inputRequest'] =>
	status === 'awaiting_input' ? inputRequest : null;

export const tasks = activityKind<Task>({
	noun: 'task',
	resource: 'task',
	key: 'task',
	root: '/v1/tasks',
	isOne: (body): body is Task =>
		objectWith<Task>('id', 'status')(body) && Array.isArray(body.artifacts),
	idField,
	parseId: idOf('task'),
	cancelBody: {},
	usualTimeoutSeconds: 1800,
	timeoutHint:
		"It goes on at BCTRL. Fetch its result with Task > Get, stop it with Task > Cancel, or raise 'Timeout'",
	questionOf: (task) => openQuestion(task)?.summary,
	failureOf: (task) => ({ subject: 'The task', reason: task.errorMessage, code: task.errorCode }),
});

const SHOWN_CHARACTERS = 200;

function titleOf({ id, input }: Task): string {
	const texts = [input, ...listOf(input).map((part) => isObject(part) && part.text)];
	return (texts.find((text) => typeof text === 'string') ?? id).slice(0, SHOWN_CHARACTERS);
}

export const searchTasks = picker({
	list: async (values, client) => tasks.list(await readSpace(values, client)),
	row: (task) => ({ name: `${task.status.replace('_', ' ')}: ${titleOf(task)}`, value: task.id }),
});
