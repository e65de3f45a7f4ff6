import type { INodeProperties } from 'n8n-workflow';

import { optionsField } from '../form/options';
import type { Values } from '../form/values';
import { MAX_IN_FLIGHT } from '../http/requestQueue';
import { wholeNumber } from '../parse/scalars';
import type { Operation } from './operation';

export function concurrencyField({ concurrency }: Operation): INodeProperties {
	const { usual = MAX_IN_FLIGHT, most = MAX_IN_FLIGHT } = concurrency ?? {};
	const field: INodeProperties = {
		displayName: 'Concurrency',
		name: 'concurrency',
		type: 'number',
		default: 1,
		description: 'How many items to work on at once. At most 64 requests are ever in flight.',
	};
	return { ...field, default: usual, typeOptions: { minValue: 1, maxValue: most } };
}

export function readConcurrency(values: Values, operation: Operation): number {
	const field = concurrencyField(operation);
	const wanted =
		values.group(optionsField).optional(field, wholeNumber(1)) ?? Number(field.default);
	return Math.min(wanted, Number(field.typeOptions?.maxValue));
}
