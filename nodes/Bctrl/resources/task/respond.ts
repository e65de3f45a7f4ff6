import { answerField, fitAnswer, readAnswer } from '../../form/answer';
import { Problem } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { hasEffect } from '../../run/retryRecord';
import { readTask, taskField } from './locator';
import { shownTask } from './output';
import { openQuestion, taskActivity, writeToTask, type Task } from './routes';

export const respond: Operation = {
	resource: 'task',
	entry: {
		name: 'Respond',
		value: 'respond',
		action: 'Respond to task',
		description: 'Answer the question of a task that is awaiting input',
	},
	fields: [taskField, answerField],
	plan: eachItem(async ({ values }, { client, isForModel }) => {
		const typed = readAnswer(values);
		const task = await readTask(values, client);
		let input = typed;
		return {
			changes: task,
			wants: [task, typed],
			async precheck(progress) {
				const current = await taskActivity(client, task.space).read(task.ref, {});
				const question = openQuestion(current);
				// A retry answers the question that the first try saw, and never the one after it.
				const notes = (progress.notes ??= {});
				notes.requestId ??= question?.id;
				if (question && question.id === notes.requestId) {
					input = fitAnswer(values, typed, question.schema);
				} else if (!hasEffect(progress)) throw notAsking(current);
			},
			async run(progress) {
				// Without the question's ID, BCTRL would take the answer as a new instruction.
				const body = { requestId: progress.notes?.requestId, input };
				const answered = await writeToTask(client, task, { route: 'input', body }, progress);
				return { json: { task: shownTask(answered, { isForModel }) } };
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
