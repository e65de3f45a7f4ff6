import { locator, picker } from '../../form/picker';
import { readSpace } from '../space/locator';
import { FILES_PATH, isStoredFile } from './routes';

export const fileField = locator(
	{ displayName: 'File', name: 'fileId', required: true },
	'searchFiles',
	{ id: 'e.g. file_u3fQ…' },
);

export const searchFiles = picker({
	takesSearch: true,
	list: async (values, client) => ({
		path: FILES_PATH,
		space: await readSpace(values, client),
		isEntry: isStoredFile,
	}),
	row: ({ id, filename, path }) => ({ name: `${filename} (${path})`, value: id }),
});
