import type { Resource } from '../../run/operation';
import { create } from './create';
import { remove } from './delete';
import { get } from './get';
import { getAll } from './getAll';
import { getTools, searchTools } from './locator';
import { sync } from './sync';
import { update } from './update';
import { upsert } from './upsert';

export const toolResource: Resource = {
	entry: { name: 'Tool', value: 'tool', defaultOperation: 'create', defaultForAgent: 'call' },
	operations: [create, upsert, remove, get, getAll, sync, update],
	methods: { listSearch: { searchTools }, loadOptions: { getTools } },
};
