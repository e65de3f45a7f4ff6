import { target } from '../../form/fields';
import { isAgentVariant } from '../../form/values';
import { trimmed, upTo } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { answerField, readAnswer } from '../activity/answer';
import { openQuestion, tasks, type Task } from './routes';

const questionField = target('Question ID', 'questionId', {
	required: true,
	hint: "The 'id' under 'inputRequest', from the node whose question the person saw",
	description: 'Keeps the answer from going to a later question of the same task',
});

export const respond: Operation = {
	resource: 'task',
	entry: {
		name: 'Respond',
		value: 'respond',
		action: 'Respond to task',
		description: 'Answer the question of a task that is awaiting input',
	},
	fields: [tasks.idField, questionField, answerField],
	plan: eachItem(async (item) => {
		const { value: answer, fitTo } = readAnswer(item.values);
		const requestId = item.values.read(questionField, upTo(200, trimmed));
		const task = await tasks.chosen(item);
		let input = answer;
		return {
			changes: task.ref,
			sends: [task, requestId, input],
			async precheck({ hasEffect }) {
				const current = await tasks.read(item.client, task);
				const question = openQuestion(current);
				if (question?.id !== requestId) {
					if (!hasEffect) throw notAsking(current);
				} else if (question.kind === 'approval' && isAgentVariant(item.context.getNode())) {
					throw new Problem('An AI agent cannot give an approval', 'A person must answer it');
				} else if (fitTo) input = fitTo(question.schema);
			},
			async run(progress) {
				const body = { requestId, input };
				return { json: { task: await tasks.post(item.client, task, ['input', body], progress) } };
			},
		};
	}),
};

function notAsking(task: Task): Problem {
	const question = openQuestion(task);
	const state = question
		? `is asking another question than the one in 'Question ID': ${quote(question.summary)}`
		: `has no open question, as its status is ${task.status}`;
	return new Problem(
		`The task ${task.id} ${state}`,
		'Nothing was answered. Read it with Task > Get',
	);
}
