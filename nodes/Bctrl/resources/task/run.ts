import type { JsonValue } from 'n8n-workflow';

import { jsonOrText } from '../../form/data';
import { inputData, setting } from '../../form/fields';
import { resultForm } from '../../form/schemaForm';
import type { Values } from '../../form/values';
import { waitForm } from '../../form/waitFields';
import type { Client } from '../../http/client';
import type { ApiRequest } from '../../http/request';
import { text, upTo, wholeNumber } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import { eachItem, type Item, type Operation } from '../../run/operation';
import type { Progress } from '../../run/progress';
import { idOf } from '../../run/reference';
import { Started } from '../../run/started';
import { fit } from '../../schema/fit';
import { agentField, chosenAgent, type Agent } from '../agent/routes';
import { binariesOf, sourceOf, uploadFile, type Source } from '../file/uploadFile';
import { downloadFilesField, readOutput } from './output';
import { tasks } from './routes';

const MAX_PARTS = 50;

const instructionField = setting('Instruction', 'instruction', {
	typeOptions: { rows: 4 },
	required: true,
	placeholder: "e.g. Find this month's invoice in the supplier's portal, and download it",
});

const dataField = inputData('Data', 'data', {
	type: 'json',
	hint: 'To pass on the input item, use the expression {{ $json }}',
	description: 'What the Agent gets along with the instruction',
});

const filesField = inputData('Input Binary Fields', 'inputBinaryFields', {
	default: 'data',
	description:
		'The binary fields whose files the Agent gets, with commas between their names, or * for all',
});

/** What an Agent is given for a task. */
interface TaskInput {
	instruction: string;
	data?: JsonValue;
	files: Source[];
}

async function readInput(item: Item): Promise<TaskInput> {
	const { options } = item.values;
	const instruction = item.values.read(instructionField, upTo(100_000, text));
	// Text that is the JSON of an object or a list becomes one.
	const parse = (value: unknown): JsonValue => fit(jsonOrText(options, dataField)(value), {});
	const data = options.optional(dataField, parse);
	const binaries = options.optional(filesField, binariesOf(item)) ?? [];
	const mostFiles = MAX_PARTS - (data === undefined ? 1 : 2);
	if (binaries.length > mostFiles) {
		throw new Problem(
			`'${filesField.displayName}' names ${binaries.length} files`,
			`This task can take at most ${mostFiles}. Put them in one file with the Compression node`,
		);
	}
	const files = await Promise.all(binaries.map((each) => sourceOf(item.context, each)));
	return { instruction, data, files };
}

/** Uploads the files that no earlier try did, and gives the input as BCTRL takes it. */
async function sendableInput(
	client: Client,
	space: string,
	{ instruction, data, files }: TaskInput,
	progress: Progress,
): Promise<JsonValue> {
	if (data === undefined && files.length === 0) return instruction;
	const uploads = files.map(async (source, position) => {
		const step = progress.step(`file${position}`);
		const fileId = step.resultId ?? (await uploadFile(client, { space, source }, step)).id;
		return { type: 'file', fileId };
	});
	// A retry must not begin while one is still on its way.
	await Promise.allSettled(uploads);
	return [
		{ type: 'text', text: instruction },
		...(data === undefined ? [] : [{ type: 'json', data }]),
		...(await Promise.all(uploads)),
	];
}

const conversationField = setting('Conversation ID', 'conversation', {
	placeholder: 'e.g. conv_u3fQ…',
	description: "Lets the Agent go on from an earlier task, which gives it as 'conversationId'",
});

const versionField = setting('Agent Version', 'version', {
	type: 'number',
	typeOptions: { minValue: 1 },
	default: 1,
	description: 'The number of a version to run in place of the promoted one, such as a draft',
});

const waitOptions = waitForm('task', { waits: true, seconds: tasks.usualTimeoutSeconds });

const AFTER_FAILURE =
	'It may have done part of the job, so a retry does not start it again. To run it anew, give this item alone to a new execution';

export const run: Operation = {
	resource: 'task',
	entry: {
		name: 'Run',
		value: 'run',
		action: 'Run task',
		description: 'Have an Agent do a job, and get its result and files',
	},
	fields: [agentField, instructionField, ...resultForm.fields],
	options: [
		dataField,
		filesField,
		conversationField,
		versionField,
		downloadFilesField,
		...waitOptions.fields,
	],
	showsQuestionLink: true,
	// Tasks cost money, and each may take a browser.
	concurrency: 3,
	plan: eachItem(async (item) => {
		const { client } = item;
		const wait = waitOptions.read(item.values);
		const outputOf = readOutput(item);
		const input = await readInput(item);
		const agent = await chosenAgent(item.values, client);
		const settings = readSettings(item.values, agent);
		const space = agent.spaceId;
		return {
			changes: settings.conversation,
			sends: [settings, input],
			async run(progress) {
				const body = { ...settings, input: await sendableInput(client, space, input, progress) };
				const request: ApiRequest = {
					method: 'POST',
					path: tasks.root,
					space,
					body,
					keepsDigits: true,
				};
				const task = await Started.for(progress, item, { ...tasks, request }).run(client, wait);
				tasks.assertNotFailed(task, AFTER_FAILURE);
				return outputOf(task, true);
			},
		};
	}),
};

function readSettings(values: Values, { id, name, latestVersion }: Agent) {
	const { options } = values;
	const version = options.optional(versionField, wholeNumber(1));
	if (version && version > latestVersion) {
		throw new Problem(
			`'Agent Version' is ${version}, and the Agent ${quote(name)} has none after ${latestVersion}`,
			'Leave it out to run the promoted version',
		);
	}
	const schema = resultForm.read(values);
	const outputSchema = schema && { ...schema };
	// As BCTRL's own SDK does.
	delete outputSchema?.$schema;
	const conversation = options.optional(conversationField, idOf('conv'));
	return { agent: id, conversation, version, outputSchema };
}
