import { readTarget, toolField } from '../../locators';
import type { Operation } from '../../run/operation';
import { readView, simplifyField } from './simplify';

export const getTool: Operation = {
	resource: 'tool',
	entry: {
		name: 'Get',
		value: 'get',
		action: 'Get tool',
		description: 'Read a custom or built-in tool, with its schemas',
	},
	fields: [toolField, simplifyField],
	plan(values, { tools }) {
		const target = readTarget(values);
		const view = readView(values);
		tools.finder.want(target);
		return { run: async () => view(await tools.get(target)) };
	},
};
