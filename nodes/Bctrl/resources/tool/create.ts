import { eachItem, type Operation } from '../../run/operation';
import { definitionFields, readDefinition } from './definition/form';
import { toolNamed } from './locator';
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
	plan: eachItem(async ({ values }, { client }) => {
		const definition = readDefinition(values, client.version);
		const tool = await toolNamed(definition.name, values, client);
		return {
			changes: tool,
			wants: [tool, definition],
			run: async (progress) => ({
				json: withoutToken(await createTool(client, tool, definition, progress)),
			}),
		};
	}),
};
