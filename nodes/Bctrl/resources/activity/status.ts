import type { Field } from '../../form/values';
import { oneOf } from '../../parse/scalars';

const OPEN = ['queued', 'running', 'awaiting_input'] as const;
const STATUSES = [...OPEN, 'succeeded', 'failed', 'canceled', 'unknown'] as const;

export type Status = (typeof STATUSES)[number];

export const isOver = ({ status }: { status: Status }): boolean =>
	!OPEN.some((each) => each === status);

export const anyStatus = oneOf(STATUSES);

export const statusField: Field<'target'> = {
	displayName: 'Status',
	name: 'status',
	type: 'options',
	kind: 'target',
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
