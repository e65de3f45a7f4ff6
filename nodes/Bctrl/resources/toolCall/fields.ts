import type { INodeProperties } from 'n8n-workflow';

import type { Values } from '../../form/values';
import type { Client } from '../../http/client';
import { identifier } from '../../parse/scalars';
import type { Kind, Subject } from '../../run/reference';
import { readChosenSpace } from '../space/locator';

const callKind: Kind = { idPrefix: 'tc' };

export const callIdField: INodeProperties = {
	displayName: 'Tool Call ID',
	name: 'toolCallId',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. tc_u3fQ…',
	description: "Found under 'call' in the output of Call and of Get Many",
};

/** The filter for the status of a call or a task. */
export const statusField: INodeProperties = {
	displayName: 'Status',
	name: 'status',
	type: 'options',
	default: 'awaiting_input',
	options: [
		{ name: 'Awaiting Input', value: 'awaiting_input' },
		{ name: 'Canceled', value: 'canceled' },
		{ name: 'Failed', value: 'failed' },
		{ name: 'Queued', value: 'queued' },
		{ name: 'Running', value: 'running' },
		{ name: 'Succeeded', value: 'succeeded' },
		{ name: 'Unknown', value: 'unknown' },
	],
};

export async function readCall(values: Values, client: Client): Promise<Subject> {
	const ref = values.read(callIdField, identifier);
	return { kind: callKind, space: await readChosenSpace(values, client), ref, isName: false };
}
