import { Problem } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import type { Progress } from '../../run/progress';
import { answerField, fitAnswer, readAnswer } from '../activity/answer';
import { openQuestion, tasks, type Task } from './routes';

type AnswerProgress = Progress<{ requestId: string }>;

export const respond: Operation = {
	resource: 'task',
	entry: {
		name: 'Respond',
		value: 'respond',
		action: 'Respond to task',
		description: 'Answer the question of a task that is awaiting input',
	},
	fields: [tasks.traits.idField, answerField],
	plan: eachItem(async (item) => {
		const answer = readAnswer(item.values);
		const task = await tasks.chosen(item);
		let input = answer.value;
		return {
			changes: task.ref,
			wants: [task, input],
			async precheck({ notes, hasEffect }: AnswerProgress) {
				const current = await tasks.read(item.client, task);
				const question = openQuestion(current);
				// A retry answers the question that the first try saw, and never the one after it.
				notes.requestId ??= question?.id;
				if (question && question.id === notes.requestId) input = fitAnswer(answer, question.schema);
				else if (!hasEffect) throw notAsking(current);
			},
			async run(progress: AnswerProgress) {
				// Without the question's ID, BCTRL would take the answer as a new instruction.
				const body = { requestId: progress.notes.requestId, input };
				return { json: { task: await tasks.post(item.client, task, ['input', body], progress) } };
			},
		};
	}),
};

const notAsking = (task: Task): Problem =>
	openQuestion(task)
		? new Problem(
				`The task ${task.id} has gone on to another question since the first try`,
				'Read it with Task > Get, and answer it in a new execution',
			)
		: new Problem(
				`The task ${task.id} has no open question, as its status is ${task.status}`,
				'Only a task that is awaiting input can be answered',
			);
