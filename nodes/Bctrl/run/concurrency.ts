import type { INodeProperties } from 'n8n-workflow';

import type { Field, Values } from '../form/values';
import { MAX_IN_FLIGHT } from '../http/requestQueue';
import { wholeNumber } from '../parse/scalars';
import type { Operation } from './operation';

const field: Field = {
	displayName: 'Concurrency',
	name: 'concurrency',
	type: 'number',
	kind: 'setting',
	default: 256,
	description: 'How many items to work on at once',
};

export const concurrencyField = ({ concurrency }: Operation): INodeProperties => ({
	...field,
	default: concurrency?.usual ?? MAX_IN_FLIGHT,
	typeOptions: { minValue: 1, maxValue: concurrency?.most ?? MAX_IN_FLIGHT },
});

export function readConcurrency(values: Values, { concurrency }: Operation): number {
	const { usual = MAX_IN_FLIGHT, most = MAX_IN_FLIGHT } = concurrency ?? {};
	return Math.min(values.options.optional(field, wholeNumber(1)) ?? usual, most);
}
