import { eachItem, type Operation } from '../../run/operation';
import { definitionFields, readDefinition } from './definition/form';
import { toolNamed } from './locator';
import { saveWork } from './saveWork';

export const upsert: Operation = {
	resource: 'tool',
	entry: {
		name: 'Create or Update',
		value: 'upsert',
		action: 'Create or update tool',
		description: 'Create a new record, or update the current one if it already exists (upsert)',
	},
	worksUnversioned: true,
	fields: definitionFields,
	plan: eachItem(async ({ values }, { client }) => {
		const definition = readDefinition(values, client.version);
		return saveWork(client, await toolNamed(definition.name, values, client), definition);
	}),
};
