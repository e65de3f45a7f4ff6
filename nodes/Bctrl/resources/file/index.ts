import type { Field } from '../../form/values';
import { isDeletion } from '../../http/request';
import { trimmed, upTo } from '../../parse/scalars';
import { listOperation } from '../../run/listOperation';
import { eachItem, type Operation, type Resource } from '../../run/operation';
import { idOf } from '../../run/reference';
import { readChosenSpace, readSpace } from '../space/locator';
import { download } from './download';
import { fileField, fileList, filePath, ifNoFile, searchFiles } from './routes';
import { upload } from './upload';

const prefixField: Field<'target'> = {
	displayName: 'Path Starts With',
	name: 'prefix',
	type: 'string',
	kind: 'target',
	default: '',
	placeholder: 'e.g. invoices/',
};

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

const remove: Operation = {
	resource: 'file',
	entry: {
		name: 'Delete',
		value: 'delete',
		action: 'Delete file',
		description: 'Delete a file from BCTRL for good',
	},
	fields: [fileField],
	plan: eachItem(async ({ values, client }) => {
		const id = values.read(fileField, idOf('file'));
		const space = await readChosenSpace(values, client);
		return {
			changes: id,
			sends: id,
			async run(progress) {
				const request = { method: 'DELETE', path: filePath(id), space } as const;
				if (!progress.resultId)
					await client.write(request, isDeletion, progress).catch(ifNoFile(id));
				return { json: { deleted: true, id } };
			},
		};
	}),
};

export const fileResource: Resource = {
	entry: { name: 'File', value: 'file', defaultOperation: 'download' },
	mayFollowDryRun: true,
	operations: [download, getAll, remove, upload],
	methods: { listSearch: { searchFiles } },
};
