import type { INodeProperties } from 'n8n-workflow';

import { filtersField, limitFields, readLimit } from '../../form/listFields';
import { collect } from '../../http/pager';
import { oneOf } from '../../parse/scalars';
import { eachItem, type Operation } from '../../run/operation';
import { readSpace } from '../space/locator';
import { BROWSER_STATUSES, browserList } from './routes';

const status: INodeProperties = {
	displayName: 'Status',
	name: 'status',
	type: 'options',
	default: 'running',
	options: [
		{ name: 'Idle', value: 'idle' },
		{ name: 'Running', value: 'running' },
	],
};

const filters: INodeProperties = { ...filtersField, options: [status] };

export const getAll: Operation = {
	resource: 'browser',
	entry: {
		name: 'Get Many',
		value: 'getAll',
		action: 'Get many browsers',
		description: 'List browsers, newest first',
	},
	fields: [...limitFields, filters],
	plan: eachItem(async ({ values, client }) => {
		const limit = readLimit(values);
		const query = { status: values.group(filters).optional(status, oneOf(BROWSER_STATUSES)) };
		const list = browserList(await readSpace(values, client), query);
		return {
			run: async () =>
				(await collect(client, list, limit)).map((browser) => ({ json: { browser } })),
		};
	}),
};
