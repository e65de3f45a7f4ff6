import type { INodeProperties, JsonValue } from 'n8n-workflow';

import { ToolCalls } from './routes';
import { exactJson } from '../../parse/jsonText';
import { labelled } from '../../problem';
import { readSpace } from '../../locators';
import { fit } from '../../schema/fit';
import { shapeReader } from '../../schema/shape';
import { callIdField, readCallId } from './fields';
import type { Operation } from '../../run/operation';

const answerField: INodeProperties = {
	displayName: 'Answer',
	name: 'answer',
	type: 'json',
	default: '',
	hint: 'Any JSON value, e.g. true, "yes" or { "approved": true }',
};

export const respondToCall: Operation = {
	resource: 'toolCall',
	entry: {
		name: 'Respond',
		value: 'respond',
		action: 'Respond to tool call',
		description: 'Answer the question of a call that is awaiting input',
	},
	fields: [callIdField, answerField],
	async plan(values, { client }) {
		const calls = new ToolCalls(client, readSpace(values));
		const id = readCallId(values);
		const isComputed = values.isDynamic(answerField);
		let answer = values.read<JsonValue>(answerField, (value) =>
			isComputed && typeof value === 'string' ? value : exactJson(value),
		);
		// "123" from an expression may be the answer or the JSON for it. The question's schema tells.
		if (isComputed && typeof answer === 'string') {
			const schema = (await calls.get(id)).inputRequest?.schema ?? {};
			answer = labelled(answerField.displayName, () => fit(answer, shapeReader(schema)(schema)));
		}
		return {
			changes: { ref: id, isName: false },
			run: async (progress) => ({ call: await calls.respond(id, answer, progress) }),
		};
	},
};
