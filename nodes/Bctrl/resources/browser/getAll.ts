import { target } from '../../form/fields';
import { oneOf } from '../../parse/scalars';
import { listOperation } from '../../run/listOperation';
import { readSpace } from '../space/locator';
import { BROWSER_STATUSES, browserList } from './routes';

const status = target('Status', 'status', {
	type: 'options',
	default: 'running',
	options: [
		{ name: 'Idle', value: 'idle' },
		{ name: 'Running', value: 'running' },
	],
});

export const getAll = listOperation({
	resource: 'browser',
	plural: 'browsers',
	description: 'List browsers, newest first',
	filters: [status],
	async read({ values, client }, filters) {
		const query = { status: filters.optional(status, oneOf(BROWSER_STATUSES)) };
		return { list: browserList(await readSpace(values, client), query) };
	},
});
