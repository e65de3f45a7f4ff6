import type { IBinaryData, IBinaryKeyData } from 'n8n-workflow';

import { toggle } from '../../form/fields';
import { isTooLong } from '../../longNumbers';
import { flag } from '../../parse/scalars';
import { adding, Problem, quote } from '../../problem';
import type { Item } from '../../run/operation';
import { validate, type Mismatch } from '../../schema/validator';
import type { OutputOf } from '../activity/operations';
import { downloadFile } from '../file/routes';
import type { Task } from './routes';

const DOWNLOADS_AT_ONCE = 8;

export const downloadFilesField = toggle(
	'Download Files',
	'downloadFiles',
	'Whether to put the files that the task made in the binary fields data, data_1 and so on',
	true,
);

/** Gives what makes the item's output. The result is nested, so that an `error` key in it is data. */
export function readOutput(item: Item): OutputOf<Task> {
	const downloadsFiles = item.values.options.optional(downloadFilesField, flag) ?? true;
	return async (task, mustSucceed) => {
		if (mustSucceed && task.status === 'succeeded') assertAsDescribed(task);
		// The editor has room for the first few keys only.
		const { id, status, inputRequest, ...rest } = task;
		const json = {
			...(status === 'succeeded' && { result: task.output }),
			task: { id, status, inputRequest, ...rest },
		};
		if (!downloadsFiles || task.artifacts.length === 0) return { json };
		return { json, binary: await downloadArtifacts(item, task) };
	};
}

async function downloadArtifacts({ client, context }: Item, task: Task): Promise<IBinaryKeyData> {
	const files: IBinaryData[] = [];
	const download = async (artifact: Task['artifacts'][number]): Promise<IBinaryData> => {
		const address = { space: task.spaceId, ref: artifact.fileId };
		const file = { ...artifact, filename: artifact.name };
		const hint = `The task's status is ${task.status}, but its file "${artifact.name}" could not be downloaded. A retry, or Task > Get, repeats only the download`;
		const facts = { taskId: task.id };
		return downloadFile(client, context.helpers, address, file).catch(adding(hint, facts));
	};
	for (let at = 0; at < task.artifacts.length; at += DOWNLOADS_AT_ONCE) {
		files.push(
			...(await Promise.all(task.artifacts.slice(at, at + DOWNLOADS_AT_ONCE).map(download))),
		);
	}
	return Object.fromEntries(files.map((data, at) => [at === 0 ? 'data' : `data_${at}`, data]));
}

/** BCTRL does not say that it holds an Agent to the schema. */
function assertAsDescribed({ id, output, outputSchema }: Task): void {
	const mismatch = validate(outputSchema ?? {}, output, isLeftUnchecked);
	if (!mismatch) return;
	throw new Problem(
		`The task succeeded, but its result is not as described: ${describe(mismatch)}`,
		'Task > Get, without waiting, gives all of it. A retry does not start the task again',
		{ taskId: id },
	);
}

/** Models write null for an optional field without a value, and a number too long to hold has become text. */
const isLeftUnchecked = (value: unknown, isOptional: boolean): true | undefined =>
	(value === null ? isOptional : typeof value === 'string' && isTooLong(value)) || undefined;

function describe({ path, value, rule }: Mismatch): string {
	const part = path.length > 0 ? quote(path.join('.')) : 'it';
	if (value === undefined) return `${part} has no value`;
	return rule ? `${part} ${rule}, but is ${quote(value)}` : `${part} is ${quote(value)}`;
}
