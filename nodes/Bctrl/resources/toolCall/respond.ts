import type { INodeProperties, JsonValue } from 'n8n-workflow';

import type { Values } from '../../form/values';
import { exactJson } from '../../parse/jsonText';
import { labelled } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { fit } from '../../schema/fit';
import { callIdField, readCall } from './fields';
import { shownCall } from './output';
import { callActivity, writeToCall } from './routes';

const answerField: INodeProperties = {
	displayName: 'Answer',
	name: 'answer',
	type: 'json',
	default: '',
	hint: 'Any JSON value, e.g. true, "yes" or { "approved": true }. An expression needs no quotes.',
};

function readAnswer(values: Values): JsonValue {
	// Quotes that are typed around an expression mark text, as they do in JSON. They are not part of it.
	const isQuoted = /^=\s*"[^]*"\s*$/.test(String(values.written(answerField)));
	return values.read(answerField, (value) => {
		if (!values.isDynamic(answerField) || typeof value !== 'string') return exactJson(value);
		return isQuoted ? value.trim().slice(1, -1) : value;
	});
}

export const respond: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Respond',
		value: 'respond',
		action: 'Respond to tool call',
		description: 'Answer the question of a call that is awaiting input',
	},
	fields: [callIdField, answerField],
	plan: eachItem(async ({ values }, { client, isForModel }) => {
		const typed = readAnswer(values);
		const call = await readCall(values, client);
		let answer = typed;
		// "123" from an expression may be the answer or the JSON for it. The question's schema tells.
		if (values.isDynamic(answerField)) {
			const { inputRequest } = await callActivity(client, call.space).read(call.ref, {});
			const schema = inputRequest?.schema ?? {};
			answer = labelled(answerField.displayName, () => fit(typed, schema));
		}
		return {
			changes: call,
			wants: [call, typed],
			async run(progress) {
				const answered = await writeToCall(
					client,
					call,
					{ route: 'respond', body: answer },
					progress,
				);
				return { json: { call: shownCall(answered, { isForModel }) } };
			},
		};
	}),
};
