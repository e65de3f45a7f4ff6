import { eachItem, type Operation } from '../../run/operation';
import { answerField, readAnswer } from '../activity/answer';
import { calls } from './routes';

export const respond: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Respond',
		value: 'respond',
		action: 'Respond to tool call',
		description: 'Answer the question of a call that is awaiting input',
	},
	fields: [calls.idField, answerField],
	plan: eachItem(async (item) => {
		const { value: answer, fitTo } = readAnswer(item.values);
		const call = await calls.chosen(item);
		const asking = fitTo && (await calls.read(item.client, call));
		const body = fitTo ? fitTo(asking?.inputRequest?.schema) : answer;
		return {
			changes: call.ref,
			sends: [call, answer],
			run: async (progress) => ({
				json: { call: await calls.post(item.client, call, ['respond', body], progress) },
			}),
		};
	}),
};
