import type { Resource } from '../../run/operation';
import { download } from './download';
import { searchFiles } from './locator';
import { upload } from './upload';

export const fileResource: Resource = {
	entry: { name: 'File', value: 'file', defaultOperation: 'download' },
	operations: [download, upload],
	methods: { listSearch: { searchFiles } },
};
