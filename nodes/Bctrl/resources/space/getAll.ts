import { listOperation } from '../../run/listOperation';
import { isLive, spaceList } from './routes';

export const getAll = listOperation({
	resource: 'space',
	plural: 'spaces',
	description: 'List the Spaces that the API key can use',
	read: async () => ({ list: spaceList, matches: isLive }),
});
