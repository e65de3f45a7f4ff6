import type { Resource } from '../../run/operation';
import { getAll } from './getAll';
import { searchBrowsers } from './locator';
import { start } from './start';
import { stop } from './stop';

export const browserResource: Resource = {
	entry: { name: 'Browser', value: 'browser', defaultOperation: 'start' },
	mayFollowDryRun: true,
	operations: [getAll, start, stop],
	methods: { listSearch: { searchBrowsers } },
};
