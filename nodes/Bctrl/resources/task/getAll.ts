import type { INodeProperties } from 'n8n-workflow';

import { filtersField, limitFields, readLimit } from '../../form/listFields';
import { collect } from '../../http/pager';
import { oneOf } from '../../parse/scalars';
import { eachItem, type Operation } from '../../run/operation';
import { isIdOf } from '../../run/reference';
import { agentField, agentKind, agentRef, findAgent } from '../agent/locator';
import { readSpace } from '../space/locator';
import { statusField } from '../toolCall/fields';
import { CALL_STATUSES } from '../toolCall/routes';
import { shownTask } from './output';
import { taskList } from './routes';

const agentFilter: INodeProperties = { ...agentField, required: false };

const filters: INodeProperties = { ...filtersField, options: [agentFilter, statusField] };

export const getAll: Operation = {
	resource: 'task',
	entry: {
		name: 'Get Many',
		value: 'getAll',
		action: 'Get many tasks',
		description: 'List tasks, newest first, without their files',
	},
	fields: [...limitFields, filters],
	plan: eachItem(async ({ values }, { client, isForModel }) => {
		const limit = readLimit(values);
		const ref = values.group(filters).narrowing(agentFilter, agentRef);
		const status = values.group(filters).narrowing(statusField, oneOf(CALL_STATUSES));
		// A misspelt name must not pass for an Agent without tasks. An archived Agent's ID still has some.
		const agent = ref && !isIdOf(agentKind, ref) ? (await findAgent(values, client, ref)).id : ref;
		const list = taskList(await readSpace(values, client), { agent, status });
		return {
			async run() {
				const tasks = await collect(client, list, limit);
				return tasks.map((task) => ({ json: { task: shownTask(task, { isForModel }) } }));
			},
		};
	}),
};
