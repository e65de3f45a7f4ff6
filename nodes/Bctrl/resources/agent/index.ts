import { deleteOperation } from '../../run/deleteOperation';
import { listOperation } from '../../run/listOperation';
import type { Resource } from '../../run/operation';
import { readSpace } from '../space/locator';
import { getVersions } from './getVersions';
import { promote } from './promote';
import { agentField, agentList, agentRef, searchAgents } from './routes';
import { setTools } from './setTools';
import { searchModels, upsert } from './upsert';

const getAll = listOperation({
	resource: 'agent',
	plural: 'agents',
	description: 'List the Agents of a Space, with their tools',
	read: async ({ values, client }) => ({ list: agentList(await readSpace(values, client)) }),
});

const remove = deleteOperation({
	resource: 'agent',
	description: 'Delete an Agent for good. Its tasks and tools stay.',
	fields: [agentField],
	read: async ({ values, client }) => ({
		ref: values.read(agentField, agentRef),
		place: agentList(await readSpace(values, client)),
	}),
});

export const agentResource: Resource = {
	entry: { name: 'Agent', value: 'agent', defaultOperation: 'setTools' },
	operations: [getAll, getVersions, promote, remove, setTools, upsert],
	methods: { listSearch: { searchAgents, searchModels } },
};
