import { target } from '../../form/fields';
import { oneOf } from '../../parse/scalars';
import { listOperation } from '../../run/listOperation';
import type { Resource } from '../../run/operation';
import { readSpace } from '../space/locator';
import { searchBrowsers } from './locator';
import { BROWSER_STATUSES, browserList } from './routes';
import { start } from './start';
import { stop } from './stop';

const status = target('Status', 'status', {
	type: 'options',
	default: 'running',
	options: [
		{ name: 'Idle', value: 'idle' },
		{ name: 'Running', value: 'running' },
	],
});

const getAll = listOperation({
	resource: 'browser',
	plural: 'browsers',
	description: 'List browsers, newest first',
	filters: [status],
	async read({ values, client }, filters) {
		const query = { status: filters.optional(status, oneOf(BROWSER_STATUSES)) };
		return { list: browserList(await readSpace(values, client), query) };
	},
});

export const browserResource: Resource = {
	entry: { name: 'Browser', value: 'browser', defaultOperation: 'start' },
	mayFollowDryRun: true,
	operations: [getAll, start, stop],
	methods: { listSearch: { searchBrowsers } },
};
