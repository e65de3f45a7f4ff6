import { eachItem, type Operation } from '../../run/operation';
import { readTool, toolField } from './locator';
import { toolReader } from './reader';
import { deleteTool } from './writer';

export const remove: Operation = {
	resource: 'tool',
	entry: {
		name: 'Delete',
		value: 'delete',
		action: 'Delete tool',
		description: 'Remove a custom tool. The records of its calls are kept.',
	},
	fields: [toolField],
	plan: eachItem(async ({ values, client }) => {
		const tool = await readTool(values, client);
		if (tool.isName) toolReader(client).want(tool);
		return {
			changes: toolReader(client).orderKey(tool),
			wants: tool,
			run: async (progress) => ({
				json: { deleted: true, id: await deleteTool(client, tool, progress) },
			}),
		};
	}),
};
