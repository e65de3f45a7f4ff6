import type { Resource } from '../../run/operation';
import { getAll } from './getAll';
import { searchAgents } from './locator';
import { setTools } from './setTools';

export const agentResource: Resource = {
	entry: { name: 'Agent', value: 'agent', defaultOperation: 'setTools' },
	operations: [getAll, setTools],
	methods: { listSearch: { searchAgents } },
};
