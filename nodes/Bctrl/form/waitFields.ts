import { updateDisplayOptions } from 'n8n-workflow';

import { flag, oneOf, wholeNumber } from '../parse/scalars';
import { setting, toggle } from './fields';
import type { Field, Values } from './values';

const ON_QUESTION = ['wait', 'return'] as const;

export interface Wait {
	timeoutSeconds: number;
	onQuestion?: (typeof ON_QUESTION)[number];
}

const onQuestionField = setting('On Question', 'onQuestion', {
	type: 'options',
	default: 'wait',
	description: 'What to do when a person is asked something',
	options: [
		{
			name: 'Wait for the Answer',
			value: 'wait',
			description: 'The item fails if nobody answers in time',
		},
		{
			name: 'Return the Question',
			value: 'return',
			description: 'Give the question at once, so that this workflow can pass it on',
		},
	],
});

export const timeoutField = (seconds: number, description: string): Field =>
	setting('Timeout (Seconds)', 'timeoutSeconds', {
		type: 'number',
		typeOptions: { minValue: 1 },
		default: seconds,
		description,
	});

/** The options of an operation that can wait for something, such as a "call". */
export function waitForm(noun: string, usual: { waits: boolean; seconds: number }) {
	const wait = toggle('Wait for Result', 'wait', 'Whether to wait for the end', usual.waits);
	const timeout = timeoutField(
		usual.seconds,
		`How long to wait. When the time is up the item fails, and the ${noun} goes on at BCTRL.`,
	);
	return {
		fields: [
			...updateDisplayOptions({ hide: { wait: [false] } }, [onQuestionField, timeout]),
			wait,
		],
		/** Undefined when the node is not to wait. */
		read({ options }: Values): Wait | undefined {
			const timeoutSeconds = options.optional(timeout, wholeNumber(1));
			const onQuestion = options.optional(onQuestionField, oneOf(ON_QUESTION));
			// Someone who says how to wait means to wait.
			const isImplied = usual.waits || Boolean(timeoutSeconds ?? onQuestion);
			if (!(options.optional(wait, flag) ?? isImplied)) return undefined;
			return { timeoutSeconds: timeoutSeconds ?? usual.seconds, onQuestion };
		},
	};
}
