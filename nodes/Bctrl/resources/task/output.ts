import type { IBinaryData, IBinaryKeyData, IDataObject, INodeProperties } from 'n8n-workflow';

import { optionsField } from '../../form/options';
import type { Values } from '../../form/values';
import { flag } from '../../parse/scalars';
import { hideToken, Problem } from '../../problem';
import type { Output, Run } from '../../run/operation';
import { inOrder } from '../../run/order';
import { downloadFile } from '../file/routes';
import { shownQuestion, type Audience } from '../toolCall/output';
import type { Task } from './routes';

const DOWNLOADS_AT_ONCE = 8;

export const downloadFilesField: INodeProperties = {
	displayName: 'Download Files',
	name: 'downloadFiles',
	type: 'boolean',
	default: true,
	description:
		'Whether to put the files that the task made in the binary fields data, data_1 and so on',
};

export const readDownloadFiles = (values: Values): boolean =>
	values.group(optionsField).optional(downloadFilesField, flag) ?? true;

/** The task as it may leave the node. */
export function shownTask(task: Task, audience: Audience): IDataObject {
	const { id, status, conversationId, artifacts, errorCode } = task;
	const errorMessage = task.errorMessage && hideToken(task.errorMessage);
	const inputRequest = shownQuestion(task.inputRequest, audience);
	if (!audience.isForModel) return { ...task, errorMessage, inputRequest };
	const details = Object.entries({ errorCode, errorMessage, inputRequest });
	return {
		...{ id, status, conversationId },
		...Object.fromEntries(details.filter(([, value]) => value)),
		...(artifacts.length > 0 && { artifacts }),
	};
}

/** One task with its result and its files. The result is nested, so that an `error` key in it is data. */
export async function taskOutput(run: Run, task: Task, downloadsFiles: boolean): Promise<Output> {
	const json = {
		task: shownTask(task, { isForModel: run.isForModel, showsViewUrl: true }),
		...(task.status === 'succeeded' && { result: task.output }),
	};
	if (!downloadsFiles || task.artifacts.length === 0) return { json };
	return { json, binary: await downloadArtifacts(run, task) };
}

async function downloadArtifacts({ client, context }: Run, task: Task): Promise<IBinaryKeyData> {
	const files: IBinaryData[] = [];
	let failure: Problem | undefined;
	await inOrder([...task.artifacts.entries()], DOWNLOADS_AT_ONCE, async ([position, artifact]) => {
		if (failure) return;
		const address = { space: task.spaceId, id: artifact.fileId };
		await downloadFile(client, context.helpers, address, {
			...artifact,
			filename: artifact.name,
		}).then(
			(data) => (files[position] = data),
			(error: unknown) => (failure ??= notDownloaded(Problem.from(error), task, artifact.name)),
		);
	});
	if (failure) throw failure;
	return Object.fromEntries(files.map((data, at) => [at === 0 ? 'data' : `data_${at}`, data]));
}

const notDownloaded = (problem: Problem, { id, status }: Task, name: string): Problem =>
	problem.with(
		`The task's status is ${status}, but its file "${name}" could not be downloaded. A retry, or Task > Get, tries again without running the task again`,
		{ taskId: id },
	);
