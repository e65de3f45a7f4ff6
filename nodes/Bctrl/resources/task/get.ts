import { waitForm } from '../../form/waitFields';
import { eachItem, type Operation } from '../../run/operation';
import { waitFor } from '../../run/waiting';
import { readTask, taskField } from './locator';
import { downloadFilesField, readDownloadFiles, taskOutput } from './output';
import { taskActivity } from './routes';

const wait = waitForm('task', { waits: false, seconds: 1800 });

export const get: Operation = {
	resource: 'task',
	entry: {
		name: 'Get',
		value: 'get',
		action: 'Get task',
		description: "Read a task's status, and its result and files once it has them",
	},
	fields: [taskField],
	options: [downloadFilesField, ...wait.fields],
	plan: eachItem(async ({ values }, run) => {
		const { client, concurrency } = run;
		const waiting = wait.read(values);
		const downloadsFiles = readDownloadFiles(values);
		const { space, ref: id } = await readTask(values, client);
		const activity = taskActivity(client, space);
		return {
			async run() {
				const task = waiting
					? (await waitFor(client, activity, id, { ...waiting, concurrency })).current
					: await activity.read(id, {});
				return await taskOutput(run, task, downloadsFiles);
			},
		};
	}),
};
