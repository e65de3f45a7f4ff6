import type { IDataObject, INodeProperties, INodePropertyOptions, Logger } from 'n8n-workflow';

import type { Client } from '../http/client';
import { MAX_IN_FLIGHT } from '../http/requestQueue';
import type { Tools } from '../resources/tool/writer';
import type { Target } from '../http/request';
import { wholeNumber } from '../parse/scalars';
import type { Values } from '../form/values';
import type { Progress } from './retryRecord';

export interface Operation {
	resource: 'tool' | 'toolCall';
	/** Its row in the Operation dropdown. */
	entry: INodePropertyOptions;
	fields: INodeProperties[];
	/** What it adds to the Options collection. */
	options?: INodeProperties[];
	/** How many items run at once, if not as many as there may be requests in flight. */
	concurrency?: { usual: number; most: number };
	/** Reads and checks one item, and writes nothing: every item is planned before any runs. */
	plan(values: Values, bctrl: Bctrl, item: IDataObject): Task | Promise<Task>;
}

export interface Bctrl {
	client: Client;
	tools: Tools;
	concurrency: number;
	logger: Logger;
}

export interface Task {
	/** Items that change the same thing run in input order. */
	changes?: Target;
	run(progress: Progress): Promise<IDataObject | IDataObject[]>;
}

export const optionsField: INodeProperties = {
	displayName: 'Options',
	name: 'options',
	type: 'collection',
	placeholder: 'Add Option',
	default: {},
};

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
