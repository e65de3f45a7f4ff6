import { eachItem, type Operation } from '../../run/operation';
import { readTool, toolField } from './locator';
import { toolReader } from './reader';
import { pathInSpace } from './routes';
import { readView, simplifyField } from './simplify';

export const get: Operation = {
	resource: 'tool',
	entry: {
		name: 'Get',
		value: 'get',
		action: 'Get tool',
		description: 'Read a custom or built-in tool, with its schemas',
	},
	fields: [toolField, simplifyField],
	mayFollowDryRun: true,
	plan: eachItem(async ({ values, client }) => {
		const view = readView(values);
		const tool = await readTool(values, client);
		const reader = toolReader(client);
		reader.want(tool);
		const { space, ref, isName } = tool;
		const path = space && !isName && !client.version.isDated ? pathInSpace(space, ref) : undefined;
		return { run: async () => ({ json: view(await reader.get(tool, path)) }) };
	}),
};
