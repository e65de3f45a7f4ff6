import type {
	IExecuteFunctions,
	INodeProperties,
	INodePropertyOptions,
	INodeType,
} from 'n8n-workflow';

import { setting } from '../form/fields';
import type { Field, Values } from '../form/values';
import type { Client } from '../http/client';
import { MAX_IN_FLIGHT } from '../http/requestQueue';
import { wholeNumber } from '../parse/scalars';
import type { Problem } from '../problem';
import { withoutConflicts, type Claim } from './conflicts';
import type { Output } from './output';
import type { Owner, Progress, RetryRecord } from './progress';

/** What one folder under `resources/` adds to the node. */
export interface Resource {
	/** Its row in the Resource dropdown, if it has operations of its own. */
	entry?: {
		name: string;
		value: string;
		defaultOperation: string;
		defaultForAgent?: string;
		/** It belongs to the whole account, so its forms have no Space. */
		isOutsideSpaces?: boolean;
	};
	operations: Operation[];
	/** Holds for all of its operations. */
	mayFollowDryRun?: boolean;
	methods?: Pick<
		NonNullable<INodeType['methods']>,
		'listSearch' | 'loadOptions' | 'resourceMapping'
	>;
}

export interface Operation {
	/** The `value` of the resource that it is shown under. */
	resource: string;
	/** Its row in the Operation dropdown. */
	entry: INodePropertyOptions;
	fields: INodeProperties[];
	/** What it adds to the Options collection. */
	options?: INodeProperties[];
	/** How many jobs run at once, if not as many as there may be requests in flight. */
	concurrency?: number;
	/** A question's link lets anyone answer it, so it is only for an operation that returns that one question. */
	showsQuestionLink?: boolean;
	/** It sets nothing up, or can make a dry run itself. Any other is refused after a dry run. */
	mayFollowDryRun?: boolean;
	/** The variant of the node that an AI agent uses neither offers nor runs it. */
	isWithheldFromModel?: boolean;
	/** Reads and checks all items, and writes nothing: every item is planned before any job runs. */
	plan(run: Run): Promise<Job[]>;
}

export interface Item extends Output {
	index: number;
	values: Values;
	/** For this item's credential. Reading it throws if that is not valid. */
	readonly client: Client;
	context: IExecuteFunctions;
}

/** One run of the node. */
export interface Run {
	context: IExecuteFunctions;
	items: Item[];
	concurrency: number;
	/** The progress of each job, by its key or its first item, including those of earlier tries. */
	record: RetryRecord;
	/** Reads entries side by side. One that `read` throws for fails its item, and is left out. */
	check<Entry extends { index: number }, Result extends object>(
		entries: Entry[],
		read: (entry: Entry) => Result | Promise<Result>,
	): Promise<Array<Result & { index: number }>>;
	/** Does work for some items, which fail if it throws. */
	attempt(items: number[], work: () => Promise<void>): Promise<void>;
	fail(items: number[], problem: Problem): void;
	hasFailed(item: number): boolean;
}

export interface Work {
	/** What the item names, and so what other items must agree with it on. */
	claims?: Claim | Claim[];
	/** Jobs that change the same thing run in order. Its ID, or what tells it once all items are planned. */
	changes?: string | (() => Promise<string>);
	/** All that decides what a job sends. Its hash tells a retry whether the job is still the same. */
	sends?: unknown;
	/** A check that comes once all items are planned, so that they can share reads, and before any job runs. */
	precheck?(progress: Progress): Promise<unknown>;
	/** Called again on a retry, and must then repeat nothing that `progress` shows as done. */
	run(progress: Progress): Promise<Output | Output[]>;
}

export interface Job extends Work, Owner {
	client: Client;
	/** It runs after all other jobs. */
	runsLast?: boolean;
}

/** The plan of an operation that treats each item by itself. */
export const eachItem =
	(plan: (item: Item) => Work | Promise<Work>): Operation['plan'] =>
	async (run) => {
		const jobs = await run.check(run.items, async (item) => ({
			...(await plan(item)),
			client: item.client,
			items: [item.index],
		}));
		return withoutConflicts(run, jobs, ({ claims }) => claims);
	};

export const concurrencyField = ({ concurrency = MAX_IN_FLIGHT }: Operation): Field =>
	setting('Concurrency', 'concurrency', {
		type: 'number',
		typeOptions: { minValue: 1, maxValue: MAX_IN_FLIGHT },
		default: concurrency,
		description: 'How many items to work on at once',
	});

export function readConcurrency({ options }: Values, operation: Operation): number {
	const field = concurrencyField(operation);
	return Math.min(options.optional(field, wholeNumber(1)) ?? Number(field.default), MAX_IN_FLIGHT);
}
