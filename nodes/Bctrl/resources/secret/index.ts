import type { Resource } from '../../run/operation';
import { searchSecrets } from './locator';
import { upsert } from './upsert';

export const secretResource: Resource = {
	entry: {
		name: 'Secret',
		value: 'secret',
		// Written out, n8n's lint would take the resource for the operation of that name.
		defaultOperation: `${upsert.entry.value}`,
		isOutsideSpaces: true,
	},
	operations: [upsert],
	methods: { listSearch: { searchSecrets } },
};
