import type { Resource } from '../../run/operation';
import { getAll } from './getAll';
import { searchAgents } from './locator';
import { searchModels } from './models';
import { setTools } from './setTools';
import { upsert } from './upsert';

export const agentResource: Resource = {
	entry: { name: 'Agent', value: 'agent', defaultOperation: 'setTools' },
	operations: [getAll, setTools, upsert],
	methods: { listSearch: { searchAgents, searchModels } },
};
