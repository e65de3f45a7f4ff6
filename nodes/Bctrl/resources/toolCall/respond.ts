import { answerField, fitAnswer, readAnswer } from '../../form/answer';
import { eachItem, type Operation } from '../../run/operation';
import { callIdField, readCall } from './fields';
import { shownCall } from './output';
import { callActivity, writeToCall } from './routes';

export const respond: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Respond',
		value: 'respond',
		action: 'Respond to tool call',
		description: 'Answer the question of a call that is awaiting input',
	},
	fields: [callIdField, answerField],
	plan: eachItem(async ({ values }, { client, isForModel }) => {
		const typed = readAnswer(values);
		const call = await readCall(values, client);
		const asking = values.isDynamic(answerField)
			? await callActivity(client, call.space).read(call.ref, {})
			: undefined;
		const answer = fitAnswer(values, typed, asking?.inputRequest?.schema);
		return {
			changes: call,
			wants: [call, typed],
			async run(progress) {
				const answered = await writeToCall(
					client,
					call,
					{ route: 'respond', body: answer },
					progress,
				);
				return { json: { call: shownCall(answered, { isForModel }) } };
			},
		};
	}),
};
