import { eachItem, type Operation, type Resource } from '../../run/operation';
import { answerField, readAnswer } from '../activity/answer';
import { cancelOperation, getOperation } from '../activity/operations';
import { call } from './call';
import { getAll } from './getAll';
import { getInputFields } from './inputForm';
import { outcomeOf } from './invoke';
import { callItem } from './output';
import { calls } from './routes';

const respond: Operation = {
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

const get = getOperation(
	calls,
	[],
	({ context, client }) =>
		async (current, mustSucceed, space) =>
			callItem(context, await outcomeOf(client, current, mustSucceed, space)),
);

export const toolCallResource: Resource = {
	entry: { name: 'Tool Call', value: 'toolCall', defaultOperation: 'get' },
	mayFollowDryRun: true,
	operations: [call, cancelOperation(calls), get, getAll, respond],
	methods: { resourceMapping: { getInputFields } },
};
