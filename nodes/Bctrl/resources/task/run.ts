import type { INodeProperties, JsonObject } from 'n8n-workflow';

import { optionsField } from '../../form/options';
import { outputForm } from '../../form/schemaForm';
import type { Values } from '../../form/values';
import { waitForm } from '../../form/waitFields';
import { quote, wholeNumber } from '../../parse/scalars';
import { hideToken, Problem } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { idOf, type Kind } from '../../run/reference';
import { startAndWait } from '../../run/waiting';
import { agentField, chosenAgent } from '../agent/locator';
import type { Agent } from '../agent/routes';
import { isOver } from '../toolCall/routes';
import { inputOptions, instructionField, readInput, sendableInput } from './input';
import { downloadFilesField, readDownloadFiles, taskOutput } from './output';
import { assertAsDescribed } from './result';
import { startTask, taskActivity, type Task } from './routes';

const conversationKind: Kind = { idPrefix: 'conv' };

const conversationField: INodeProperties = {
	displayName: 'Conversation ID',
	name: 'conversation',
	type: 'string',
	default: '',
	placeholder: 'e.g. conv_u3fQ…',
	description: "Lets the Agent go on from an earlier task, which gives it as 'conversationId'",
};

const versionField: INodeProperties = {
	displayName: 'Agent Version',
	name: 'version',
	type: 'number',
	typeOptions: { minValue: 1 },
	default: 1,
	description: 'The number of a version to run in place of the promoted one, such as a draft',
};

const wait = waitForm('task', { waits: true, seconds: 1800 });

export const run: Operation = {
	resource: 'task',
	entry: {
		name: 'Run',
		value: 'run',
		action: 'Run task',
		description: 'Have an Agent do a job, and get its result and files',
	},
	fields: [agentField, instructionField, ...outputForm.fields],
	options: [...inputOptions, conversationField, versionField, downloadFilesField, ...wait.fields],
	// Tasks cost money, and each may take a browser.
	concurrency: { usual: 3, most: 1000 },
	plan: eachItem(async (item, nodeRun) => {
		const { client, context, concurrency } = nodeRun;
		const waiting = wait.read(item.values);
		const downloadsFiles = readDownloadFiles(item.values);
		const input = await readInput(context, item);
		const agent = await chosenAgent(item.values, client);
		const settings = readSettings(item.values, agent);
		const { conversation } = settings;
		const space = agent.spaceId;
		return {
			changes: conversation
				? { kind: conversationKind, ref: conversation, isName: false }
				: undefined,
			wants: [settings, input],
			async run(progress) {
				const body = { ...settings, input: await sendableInput(client, space, input, progress) };
				const { current: task } = await startAndWait(
					client,
					taskActivity(client, space),
					async ({ onStop }) => await startTask(client, { space, body, onStop }, progress),
					waiting && { ...waiting, concurrency },
					progress,
				);
				if (task.status === 'succeeded') assertAsDescribed(task, settings.outputSchema);
				else if (isOver(task)) throw endedBadly(task);
				return await taskOutput(nodeRun, task, downloadsFiles);
			},
		};
	}),
};

interface Settings {
	agent: string;
	conversation?: string;
	version?: number;
	outputSchema?: JsonObject;
}

function readSettings(values: Values, { id, name, latestVersion }: Agent): Settings {
	const options = values.group(optionsField);
	const version = options.narrowing(versionField, wholeNumber(1));
	if (version && version > latestVersion) {
		throw new Problem(
			`'Agent Version' is ${version}, and the Agent ${quote(name)} has none after ${latestVersion}`,
			'Leave it out to run the promoted version',
		);
	}
	const schema = outputForm.read(values);
	const outputSchema = schema && { ...schema };
	// As BCTRL's own SDK does.
	delete outputSchema?.$schema;
	const conversation = options.narrowing(conversationField, idOf(conversationKind));
	return { agent: id, conversation, version, outputSchema };
}

function endedBadly({ id, status, errorCode, errorMessage }: Task): Problem {
	const reason = errorMessage ? `: ${hideToken(errorMessage)}` : ', and BCTRL gave no reason';
	return new Problem(
		`The task ended as ${status}${reason}`,
		'It may have done part of the job, so a retry does not start it again. A new execution does',
		{ code: errorCode ?? undefined, taskId: id },
	);
}
