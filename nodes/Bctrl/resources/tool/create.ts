import type { Operation } from '../../run/operation';
import { definitionFields } from './definition/form';
import { readDefinitions } from './definition/items';
import { definitionOptions } from './definition/options';
import { withoutToken } from './served';
import { createTool } from './writer';

export const create: Operation = {
	resource: 'tool',
	entry: {
		name: 'Create',
		value: 'create',
		action: 'Create tool',
		description: 'Add a webhook, code or workflow tool under a name that is still free',
	},
	worksUnversioned: true,
	fields: definitionFields,
	options: definitionOptions,
	plan: async (run) =>
		(await readDefinitions(run)).map(({ index, tool, definition }) => ({
			items: [index],
			changes: tool,
			wants: [tool, definition],
			run: async (progress) => ({
				json: withoutToken(await createTool(run.client, tool, definition, progress)),
			}),
		})),
};
