import type { INodeProperties } from 'n8n-workflow';

import { filtersField, limitFields, readLimit } from '../../form/listFields';
import { collect } from '../../http/pager';
import { eachItem, type Operation } from '../../run/operation';
import { isIdOf } from '../../run/reference';
import { anyStatus, statusField } from '../activity/status';
import { agentField, agentKind, agentRef, findAgent } from '../agent/locator';
import { readSpace } from '../space/locator';
import { tasks } from './routes';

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
	plan: eachItem(async ({ values, client }) => {
		const limit = readLimit(values);
		const ref = values.group(filters).optional(agentFilter, agentRef);
		const status = values.group(filters).optional(statusField, anyStatus);
		// A misspelt name must not pass for an Agent without tasks. An archived Agent's ID still has some.
		const agent = ref && !isIdOf(agentKind, ref) ? (await findAgent(values, client, ref)).id : ref;
		const list = tasks.list(await readSpace(values, client), { agent, status });
		return {
			run: async () => (await collect(client, list, limit)).map((task) => ({ json: { task } })),
		};
	}),
};
