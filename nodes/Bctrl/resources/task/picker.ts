import { picker } from '../../form/picker';
import { isObject, listOf } from '../../json';
import { readSpace } from '../space/locator';
import { tasks, type Task } from './routes';

const SHOWN_CHARACTERS = 200;

function titleOf({ id, input }: Task): string {
	const texts = [input, ...listOf(input).map((part) => isObject(part) && part.text)];
	return (texts.find((text) => typeof text === 'string') ?? id).slice(0, SHOWN_CHARACTERS);
}

export const searchTasks = picker({
	list: async (values, client) => tasks.list(await readSpace(values, client)),
	row: (task) => ({ name: `${task.status.replace('_', ' ')}: ${titleOf(task)}`, value: task.id }),
});
