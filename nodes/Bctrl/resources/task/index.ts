import type { Resource } from '../../run/operation';
import { cancelOperation, getOperation } from '../activity/operations';
import { getAll } from './getAll';
import { downloadFilesField, readOutput } from './output';
import { respond } from './respond';
import { searchTasks, tasks } from './routes';
import { run } from './run';

const get = getOperation(tasks, [downloadFilesField], readOutput);

export const taskResource: Resource = {
	entry: { name: 'Task', value: 'task', defaultOperation: 'run' },
	mayFollowDryRun: true,
	operations: [cancelOperation(tasks), get, getAll, respond, run],
	methods: { listSearch: { searchTasks } },
};
