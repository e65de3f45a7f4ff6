import type { IDataObject, INodeProperties, INodePropertyOptions, Logger } from 'n8n-workflow';

import type { Client } from '../api/client';
import type { Tools } from '../api/tools';
import type { Target } from '../api/types';
import { wholeNumber } from '../input/scalars';
import type { Values } from '../input/values';
import type { Progress } from '../run/journal';

const MAX_CONCURRENCY = 64;

export interface Operation {
	resource: 'tool' | 'toolCall';
	/** Its row in the Operation dropdown. */
	entry: INodePropertyOptions;
	fields: INodeProperties[];
	/** What it adds to the Options collection. */
	options?: INodeProperties[];
	/** How many items run at once unless the user says otherwise. */
	concurrency?: number;
	/** Reads and checks one item, and writes nothing: every item is planned before any runs. */
	plan(values: Values, bctrl: Bctrl, item: IDataObject): Task | Promise<Task>;
}

export interface Bctrl {
	client: Client;
	tools: Tools;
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

export const concurrencyField: INodeProperties = {
	displayName: 'Concurrency',
	name: 'concurrency',
	type: 'number',
	typeOptions: { minValue: 1, maxValue: 64 },
	default: 64,
	description: 'How many requests may be in flight at once',
};

export function readConcurrency(values: Values, operation: Operation): number {
	const wanted = values.group(optionsField).optional(concurrencyField, wholeNumber(1));
	return Math.min(wanted ?? operation.concurrency ?? MAX_CONCURRENCY, MAX_CONCURRENCY);
}
