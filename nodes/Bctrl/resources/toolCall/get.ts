import { ToolCalls } from './routes';
import { readSpace } from '../../locators';
import { callIdField, readCallId, readPatience, waitFields } from './fields';
import type { Operation } from '../../run/operation';

export const getCall: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Get',
		value: 'get',
		action: 'Get tool call',
		description: "Read a call's status, and its result once it has one",
	},
	fields: [callIdField],
	options: waitFields(false),
	plan(values, { client }) {
		const calls = new ToolCalls(client, readSpace(values));
		const id = readCallId(values);
		const patience = readPatience(values, false);
		return {
			async run() {
				const since = Date.now();
				const call = await calls.get(id);
				return await calls.withResult(patience ? await calls.waitFor(call, patience, since) : call);
			},
		};
	},
};
