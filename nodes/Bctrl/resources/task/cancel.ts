import { eachItem, type Operation } from '../../run/operation';
import { readTask, taskField } from './locator';
import { shownTask } from './output';
import { writeToTask } from './routes';

export const cancel: Operation = {
	resource: 'task',
	entry: {
		name: 'Cancel',
		value: 'cancel',
		action: 'Cancel task',
		description: 'Stop a task that has not ended yet',
	},
	fields: [taskField],
	plan: eachItem(async ({ values }, { client, isForModel }) => {
		const task = await readTask(values, client);
		return {
			changes: task,
			wants: task,
			async run(progress) {
				const canceled = await writeToTask(client, task, { route: 'cancel', body: {} }, progress);
				return { json: { task: shownTask(canceled, { isForModel }) } };
			},
		};
	}),
};
