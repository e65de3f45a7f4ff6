import { listOperation } from '../../run/listOperation';
import { isIdOf } from '../../run/reference';
import { anyStatus, statusField } from '../activity/kind';
import { agentField, agentRef, findAgent } from '../agent/routes';
import { readSpace } from '../space/locator';
import { tasks } from './routes';

export const getAll = listOperation({
	resource: 'task',
	plural: 'tasks',
	description: 'List tasks, newest first, without their files',
	filters: [{ ...agentField, required: false }, statusField],
	async read({ values, client }, filters) {
		const ref = filters.optional(agentField, agentRef);
		const status = filters.optional(statusField, anyStatus);
		// A misspelt name must not pass for an Agent without tasks. An archived Agent's ID still has some.
		const agent = ref && !isIdOf('agt', ref) ? (await findAgent(values, client, ref)).id : ref;
		return { list: tasks.list(await readSpace(values, client), { agent, status }) };
	},
});
