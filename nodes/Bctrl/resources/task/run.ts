import type { JsonObject } from 'n8n-workflow';

import { resultForm } from '../../form/schemaForm';
import type { Field, Values } from '../../form/values';
import { waitForm } from '../../form/waitFields';
import { quote, wholeNumber } from '../../parse/scalars';
import { Problem } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { idOf } from '../../run/reference';
import { Started } from '../../run/started';
import { agentField, chosenAgent } from '../agent/locator';
import type { Agent } from '../agent/routes';
import { inputOptions, instructionField, readInput, sendableInput } from './input';
import { downloadFilesField, readOutput } from './output';
import { tasks } from './routes';

const conversationField: Field = {
	displayName: 'Conversation ID',
	name: 'conversation',
	type: 'string',
	kind: 'setting',
	default: '',
	placeholder: 'e.g. conv_u3fQ…',
	description: "Lets the Agent go on from an earlier task, which gives it as 'conversationId'",
};

const versionField: Field = {
	displayName: 'Agent Version',
	name: 'version',
	type: 'number',
	kind: 'setting',
	typeOptions: { minValue: 1 },
	default: 1,
	description: 'The number of a version to run in place of the promoted one, such as a draft',
};

const waitOptions = waitForm('task', { waits: true, seconds: tasks.traits.usualTimeoutSeconds });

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
		...inputOptions,
		conversationField,
		versionField,
		downloadFilesField,
		...waitOptions.fields,
	],
	showsQuestionLink: true,
	// Tasks cost money, and each may take a browser.
	concurrency: { usual: 3, most: 1000 },
	plan: eachItem(async (item) => {
		const { client } = item;
		const wait = waitOptions.read(item);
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
				const path = tasks.traits.root;
				const waited = await Started.for(progress, item, {
					...tasks.in(space),
					request: { method: 'POST', path, space, body, keepsDigits: true },
					explain: explainRefusal,
				}).run(client, wait);
				tasks.assertNotFailed(waited.current, AFTER_FAILURE);
				return await outputOf(waited, { mustSucceed: true });
			},
		};
	}),
};

interface TaskSettings {
	agent: string;
	conversation?: string;
	version?: number;
	outputSchema?: JsonObject;
}

function readSettings(values: Values, { id, name, latestVersion }: Agent): TaskSettings {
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

function explainRefusal(problem: Problem): never {
	throw problem.with(
		problem.facts.code?.startsWith('conversation.') &&
			"Check 'Conversation ID'. A conversation takes a new task only once its last one has ended",
	);
}
