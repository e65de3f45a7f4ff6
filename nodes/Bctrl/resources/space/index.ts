import { listOperation } from '../../run/listOperation';
import type { Resource } from '../../run/operation';
import { remove } from './delete';
import { getOrCreate } from './getOrCreate';
import { isLive, searchSpaces, spaceList } from './locator';

const getAll = listOperation({
	resource: 'space',
	plural: 'spaces',
	description: 'List the Spaces that the API key can use',
	read: async () => ({ list: spaceList, matches: isLive }),
});

export const spaceResource: Resource = {
	entry: { name: 'Space', value: 'space', defaultOperation: 'getOrCreate', isOutsideSpaces: true },
	operations: [getAll, getOrCreate, remove],
	methods: { listSearch: { searchSpaces } },
};
