import { listOperation } from '../../run/listOperation';
import { readSpace } from '../space/locator';
import { agentList } from './routes';

export const getAll = listOperation({
	resource: 'agent',
	plural: 'agents',
	description: 'List the Agents of a Space, with their tools',
	read: async ({ values, client }) => ({
		list: agentList(await readSpace(values, client)),
	}),
});
