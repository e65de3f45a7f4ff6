import { definitionFields, readDefinition } from './definition/form';
import { readSpace } from '../../locators';
import type { Operation } from '../../run/operation';

export const upsertTool: Operation = {
	resource: 'tool',
	entry: {
		name: 'Create or Update',
		value: 'upsert',
		action: 'Create or update tool',
		description: 'Create a new record, or update the current one if it already exists (upsert)',
	},
	fields: definitionFields,
	plan(values, { client, tools }) {
		const definition = readDefinition(values, client.version);
		const target = { space: readSpace(values), ref: definition.name, isName: true };
		tools.finder.want(target);
		return {
			changes: target,
			async run(progress) {
				const { tool, action } = await tools.upsert(target, definition, progress);
				return { ...tool, action };
			},
		};
	},
};
