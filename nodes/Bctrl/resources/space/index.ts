import type { Resource } from '../../run/operation';
import { getAll } from './getAll';
import { getOrCreate } from './getOrCreate';
import { searchSpaces } from './locator';

export const spaceResource: Resource = {
	entry: { name: 'Space', value: 'space', defaultOperation: 'getOrCreate', isOutsideSpaces: true },
	operations: [getAll, getOrCreate],
	methods: { listSearch: { searchSpaces } },
};
