import { definitionFields, readDefinition } from './definition/form';
import { readSpace } from '../../locators';
import type { Operation } from '../../run/operation';

export const createTool: Operation = {
	resource: 'tool',
	entry: {
		name: 'Create',
		value: 'create',
		action: 'Create tool',
		description: 'Add a webhook, code or workflow tool under a name that is still free',
	},
	fields: definitionFields,
	plan(values, { client, tools }) {
		const space = readSpace(values);
		const definition = readDefinition(values, client.version);
		return {
			changes: { space, ref: definition.name, isName: true },
			run: async (progress) => await tools.create(space, definition, progress),
		};
	},
};
