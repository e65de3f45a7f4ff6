import type { INodeProperties } from 'n8n-workflow';

import { fromList, picker } from '../../form/picker';
import { readSpace } from '../space/locator';
import { FILES_PATH, isStoredFile } from './routes';

export const fileField: INodeProperties = {
	displayName: 'File',
	name: 'fileId',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	required: true,
	modes: [
		fromList('searchFiles'),
		{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. file_u3fQ…' },
	],
};

export const searchFiles = picker({
	takesSearch: true,
	list: async (values, client) => ({
		path: FILES_PATH,
		space: await readSpace(values, client),
		isEntry: isStoredFile,
	}),
	row: ({ id, filename, path }) => ({ name: `${filename} (${path})`, value: id }),
});
