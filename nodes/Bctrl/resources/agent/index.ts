import { listOperation } from '../../run/listOperation';
import type { Resource } from '../../run/operation';
import { readSpace } from '../space/locator';
import { agentList, searchAgents } from './routes';
import { setTools } from './setTools';
import { searchModels, upsert } from './upsert';

const getAll = listOperation({
	resource: 'agent',
	plural: 'agents',
	description: 'List the Agents of a Space, with their tools',
	read: async ({ values, client }) => ({
		list: agentList(await readSpace(values, client)),
	}),
});

export const agentResource: Resource = {
	entry: { name: 'Agent', value: 'agent', defaultOperation: 'setTools' },
	operations: [getAll, setTools, upsert],
	methods: { listSearch: { searchAgents, searchModels } },
};
