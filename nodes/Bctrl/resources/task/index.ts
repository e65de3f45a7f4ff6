import type { Resource } from '../../run/operation';
import { cancel } from './cancel';
import { get } from './get';
import { getAll } from './getAll';
import { searchTasks } from './locator';
import { respond } from './respond';
import { run } from './run';

export const taskResource: Resource = {
	entry: { name: 'Task', value: 'task', defaultOperation: 'run' },
	operations: [cancel, get, getAll, respond, run],
	methods: { listSearch: { searchTasks } },
};
