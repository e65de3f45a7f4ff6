import { eachItem, type Operation } from '../../run/operation';
import { answerField, fitAnswer, readAnswer } from '../activity/answer';
import { calls } from './routes';

export const respond: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Respond',
		value: 'respond',
		action: 'Respond to tool call',
		description: 'Answer the question of a call that is awaiting input',
	},
	fields: [calls.traits.idField, answerField],
	plan: eachItem(async (item) => {
		const answer = readAnswer(item.values);
		const call = await calls.chosen(item);
		const asking = answer.needsSchema ? await calls.read(item.client, call) : undefined;
		const body = fitAnswer(answer, asking?.inputRequest?.schema);
		return {
			changes: call.ref,
			sends: [call, answer.value],
			run: async (progress) => ({
				json: { call: await calls.post(item.client, call, ['respond', body], progress) },
			}),
		};
	}),
};
