import type { INodeProperties } from 'n8n-workflow';

import { flag, identifier, wholeNumber } from '../../parse/scalars';
import type { Values } from '../../form/values';
import { optionsField } from '../../run/operation';

export const callIdField: INodeProperties = {
	displayName: 'Tool Call ID',
	name: 'toolCallId',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. tc_u3fQ…',
	description: "Found under 'call' in the output of Call and of Get Many",
};

export const readCallId = (values: Values): string => values.read(callIdField, identifier);

const wait: INodeProperties = {
	displayName: 'Wait for Result',
	name: 'wait',
	type: 'boolean',
	default: true,
	description: 'Whether to wait until the call ends or asks a question',
};

const timeoutSeconds: INodeProperties = {
	displayName: 'Timeout (Seconds)',
	name: 'timeoutSeconds',
	type: 'number',
	typeOptions: { minValue: 1 },
	default: 300,
	description:
		'How long to wait. When the time is up the item fails, and the call goes on at BCTRL.',
};

export const waitFields = (byDefault: boolean): INodeProperties[] => [
	{ ...wait, default: byDefault },
	timeoutSeconds,
];

/** How many seconds to wait, or undefined for not at all. */
export function readPatience(values: Values, waitsByDefault: boolean): number | undefined {
	const options = values.group(optionsField);
	if (!(options.optional(wait, flag) ?? waitsByDefault)) return undefined;
	return options.optional(timeoutSeconds, wholeNumber(1)) ?? Number(timeoutSeconds.default);
}
