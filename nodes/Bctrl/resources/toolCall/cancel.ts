import { ToolCalls } from './routes';
import { readSpace } from '../../locators';
import { callIdField, readCallId } from './fields';
import type { Operation } from '../../run/operation';

export const cancelCall: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Cancel',
		value: 'cancel',
		action: 'Cancel tool call',
		description: 'Stop a call that has not ended yet',
	},
	fields: [callIdField],
	plan(values, { client }) {
		const calls = new ToolCalls(client, readSpace(values));
		const id = readCallId(values);
		return {
			changes: { ref: id, isName: false },
			run: async (progress) => ({ call: await calls.cancel(id, progress) }),
		};
	},
};
