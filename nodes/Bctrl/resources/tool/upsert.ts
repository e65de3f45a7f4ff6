import type { Operation } from '../../run/operation';
import { definitionFields } from './definition/form';
import { readDefinitions } from './definition/items';
import { definitionOptions } from './definition/options';
import { saveWork } from './saveWork';

export const upsert: Operation = {
	resource: 'tool',
	entry: {
		name: 'Create or Update',
		value: 'upsert',
		action: 'Create or update tool',
		description: 'Create a new record, or update the current one if it already exists (upsert)',
	},
	fields: definitionFields,
	options: definitionOptions,
	plan: async (run) =>
		(await readDefinitions(run)).map(({ index, client, tool, definition }) => ({
			client,
			items: [index],
			...saveWork(client, tool, definition),
		})),
};
