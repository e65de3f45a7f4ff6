import type { INodeProperties } from 'n8n-workflow';

import { trimmed, upTo } from '../../parse/scalars';
import { listOperation } from '../../run/listOperation';
import { readSpace } from '../space/locator';
import { fileList } from './routes';

const prefixField: INodeProperties = {
	displayName: 'Path Starts With',
	name: 'prefix',
	type: 'string',
	default: '',
	placeholder: 'e.g. invoices/',
};

// No path starts with a slash.
const pathStart = upTo(4096, (value) => trimmed(value).replace(/^\/+/, ''));

export const getAll = listOperation({
	resource: 'file',
	plural: 'files',
	description: 'List the files of a Space, newest first',
	filters: [prefixField],
	read: async ({ values, client }, filters) => ({
		list: {
			...fileList(await readSpace(values, client)),
			query: { prefix: filters.optional(prefixField, pathStart, 'choice') || undefined },
		},
	}),
});
