import type { Resource } from '../../run/operation';
import { create } from './create';
import { exportTools } from './export';
import { get } from './get';
import { getAll } from './getAll';
import { getTools, searchTools } from './locator';
import { update } from './update';
import { upsert } from './upsert';

export const toolResource: Resource = {
	entry: { name: 'Tool', value: 'tool', defaultOperation: 'create', defaultForAgent: 'call' },
	operations: [create, upsert, exportTools, get, getAll, update],
	methods: { listSearch: { searchTools }, loadOptions: { getTools } },
};
