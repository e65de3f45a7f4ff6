import { locator, picker } from '../../form/picker';
import { readSpace } from '../space/locator';
import { fileList } from './routes';

export const fileField = locator(
	{ displayName: 'File', name: 'fileId', required: true },
	'searchFiles',
	{ id: 'e.g. file_u3fQ…' },
);

export const searchFiles = picker({
	takesSearch: true,
	list: async (values, client) => fileList(await readSpace(values, client)),
	row: ({ id, filename, path }) => ({ name: `${filename} (${path})`, value: id }),
});
