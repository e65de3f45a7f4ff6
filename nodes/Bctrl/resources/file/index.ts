import type { Resource } from '../../run/operation';
import { remove } from './delete';
import { download } from './download';
import { getAll } from './getAll';
import { searchFiles } from './locator';
import { upload } from './upload';

export const fileResource: Resource = {
	entry: { name: 'File', value: 'file', defaultOperation: 'download' },
	operations: [download, getAll, remove, upload],
	methods: { listSearch: { searchFiles } },
};
