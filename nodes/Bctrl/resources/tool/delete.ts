import { readTarget, toolField } from '../../locators';
import type { Operation } from '../../run/operation';

export const deleteTool: Operation = {
	resource: 'tool',
	entry: {
		name: 'Delete',
		value: 'delete',
		action: 'Delete tool',
		description: 'Remove a custom tool. The records of its calls are kept.',
	},
	fields: [toolField],
	plan(values, { tools }) {
		const target = readTarget(values);
		tools.finder.want(target);
		return {
			changes: target,
			run: async (progress) => ({ deleted: true, id: await tools.delete(target, progress) }),
		};
	},
};
