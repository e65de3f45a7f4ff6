import type { INodeProperties } from 'n8n-workflow';

import { fromList, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import type { Client } from '../../http/client';
import { isObject, listOf } from '../../json';
import { idOf, type Kind, type Subject } from '../../run/reference';
import { readChosenSpace, readSpace } from '../space/locator';
import { taskList, type Task } from './routes';

const taskKind: Kind = { idPrefix: 'task' };

const SHOWN_CHARACTERS = 200;

export const taskField: INodeProperties = {
	displayName: 'Task',
	name: 'taskId',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	required: true,
	description: "Its ID is under 'task' in the output of Run and of Get Many",
	modes: [
		fromList('searchTasks'),
		{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. task_u3fQ…' },
	],
};

function titleOf({ id, input }: Task): string {
	const texts = [input, ...listOf(input).map((part) => isObject(part) && part.text)];
	return (texts.find((text) => typeof text === 'string') ?? id).slice(0, SHOWN_CHARACTERS);
}

export const searchTasks = picker({
	noun: 'tasks',
	list: async (values, client) => taskList(await readSpace(values, client)),
	row: (task) => ({ name: `${task.status.replace('_', ' ')}: ${titleOf(task)}`, value: task.id }),
});

export async function readTask(values: Values, client: Client): Promise<Subject> {
	const ref = values.read(taskField, idOf(taskKind));
	return { kind: taskKind, space: await readChosenSpace(values, client), ref, isName: false };
}
