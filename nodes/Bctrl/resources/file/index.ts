import { prefixField } from '../../form/fields';
import { trimmed, upTo } from '../../parse/scalars';
import { deleteOperation } from '../../run/deleteOperation';
import { listOperation } from '../../run/listOperation';
import type { Resource } from '../../run/operation';
import { idOf } from '../../run/reference';
import { readChosenSpace, readSpace } from '../space/locator';
import { download } from './download';
import { fileField, fileList, FILES_PATH, searchFiles } from './routes';
import { upload } from './upload';

// No path starts with a slash, and a slash alone would match every file.
const pathStart = upTo(4096, (value) => trimmed(trimmed(value).replace(/^\/+/, '')));

const getAll = listOperation({
	resource: 'file',
	plural: 'files',
	description: 'List the files of a Space, newest first',
	filters: [prefixField],
	read: async ({ values, client }, filters) => ({
		list: {
			...fileList(await readSpace(values, client)),
			query: { prefix: filters.optional(prefixField, pathStart) },
		},
	}),
});

const remove = deleteOperation({
	resource: 'file',
	description: 'Delete a file from BCTRL for good',
	fields: [fileField],
	async read({ values, client }) {
		const ref = values.read(fileField, idOf('file'));
		return { ref, place: { path: FILES_PATH, space: await readChosenSpace(values, client) } };
	},
});

export const fileResource: Resource = {
	entry: { name: 'File', value: 'file', defaultOperation: 'download' },
	mayFollowDryRun: true,
	operations: [download, getAll, { ...remove, isWithheldFromModel: false }, upload],
	methods: { listSearch: { searchFiles } },
};
