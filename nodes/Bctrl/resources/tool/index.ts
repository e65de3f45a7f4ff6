import type { Resource } from '../../run/operation';
import { create, upsert } from './create';
import { exportTools } from './export';
import { get, getAll } from './get';
import { getTools, searchTools } from './locator';
import { update } from './update';

export const toolResource: Resource = {
	entry: { name: 'Tool', value: 'tool', defaultOperation: 'create', defaultForAgent: 'call' },
	operations: [create, upsert, exportTools, get, getAll, update],
	methods: { listSearch: { searchTools }, loadOptions: { getTools } },
};
