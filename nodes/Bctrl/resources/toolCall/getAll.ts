import { locator } from '../../form/picker';
import { objectWith } from '../../http/request';
import { identifier } from '../../parse/scalars';
import { ifMissing, quote } from '../../problem';
import { showHint } from '../../run/execution';
import { listOperation } from '../../run/listOperation';
import { idOf, isIdOf } from '../../run/reference';
import { anyStatus, statusField } from '../activity/kind';
import { readSpace } from '../space/locator';
import { TOOL_NAME } from '../tool/definition/settings';
import { toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import { calls, type ToolCall } from './routes';

const taskField = locator({ displayName: 'Task', name: 'taskId' }, 'searchTasks', {
	id: 'e.g. task_u3fQ…',
});

export const getAll = listOperation<ToolCall>({
	resource: 'toolCall',
	key: 'call',
	plural: 'tool calls',
	description: 'List calls, newest first, without their results',
	filters: [statusField, taskField, { ...toolField, required: false }],
	async read({ values, client, context }, filters) {
		const ref = filters.optional(toolField, identifier);
		const status = filters.optional(statusField, anyStatus);
		const space = await readSpace(values, client);
		const taskId = filters.optional(taskField, idOf('task'));
		// A task of another Space would look as if it had made no calls.
		if (taskId) {
			await client
				.read({ path: `/v1/tasks/${taskId}`, space }, objectWith('id'))
				.catch(ifMissing(`The Space has no task ${taskId}`, "Check 'Task' and 'Space'"));
		}
		const isId = ref && filters.mode(toolField) !== 'name' && isIdOf('tool', ref);
		const reader = toolReader(client);
		const name = isId ? (await reader.get({ space, ref, isName: false })).name : ref;
		// No refusal, as a deleted tool still has its calls.
		if (name && !(await reader.findAny({ space, ref: name, isName: true }))) {
			showHint(
				context,
				`The Space has no tool ${quote(name)}. If it was not deleted, check 'Tool'`,
			);
		}

		// The API's filter takes a name, but not one with capitals, such as browser.setInputFiles.
		const isFilterable = !name || TOOL_NAME.test(name);
		return {
			list: calls.list(space, { status, taskId, tool: isFilterable ? name : undefined }),
			matches: isFilterable ? undefined : ({ tool }) => tool === name,
		};
	},
});
