import { eachItem, type Operation } from '../../run/operation';
import { callIdField, readCall } from './fields';
import { shownCall } from './output';
import { writeToCall } from './routes';

export const cancel: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Cancel',
		value: 'cancel',
		action: 'Cancel tool call',
		description: 'Stop a call that has not ended yet',
	},
	fields: [callIdField],
	plan: eachItem(async ({ values }, { client, isForModel }) => {
		const call = await readCall(values, client);
		return {
			changes: call,
			wants: call,
			async run(progress) {
				const canceled = await writeToCall(client, call, { route: 'cancel' }, progress);
				return { json: { call: shownCall(canceled, { isForModel }) } };
			},
		};
	}),
};
