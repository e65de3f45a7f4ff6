import type { Resource } from '../../run/operation';
import { searchSecrets } from './locator';
import { upsert } from './upsert';

export const secretResource: Resource = {
	entry: {
		name: 'Secret',
		value: 'secret',
		defaultOperation: `${upsert.entry.value}`,
		isOutsideSpaces: true,
	},
	operations: [upsert],
	methods: { listSearch: { searchSecrets } },
};
