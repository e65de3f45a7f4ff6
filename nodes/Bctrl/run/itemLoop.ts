import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { Client } from '../http/client';
import { Tools } from '../resources/tool/writer';
import { itemValues } from '../form/values';
import { readConcurrency, type Operation, type Task } from './operation';
import { inLanes, laneNamer } from './order';
import { Outcomes } from './outcomes';

interface Job extends Task {
	index: number;
}

/** Checks every item, then runs them, and gives their outputs in input order. */
export async function runItems(
	context: IExecuteFunctions,
	operation: Operation,
): Promise<INodeExecutionData[]> {
	const outcomes = new Outcomes(context, `${operation.resource}.${operation.entry.value}`);
	await work(context, operation, outcomes).catch((error: unknown) => outcomes.failAll(error));
	return outcomes.toOutput();
}

async function work(
	context: IExecuteFunctions,
	operation: Operation,
	outcomes: Outcomes,
): Promise<void> {
	const items = context.getInputData();
	const valuesOf = itemValues(context);
	const concurrency = readConcurrency(valuesOf(0), operation);
	const client = await Client.open(context, context.getExecutionCancelSignal());
	const bctrl = { client, concurrency, tools: new Tools(client), logger: context.logger };

	const planned: Job[] = [];
	await inLanes(outcomes.unfinished(), concurrency, Number, async (index) => {
		await outcomes.attempt(index, async () => {
			planned[index] = {
				index,
				...(await operation.plan(valuesOf(index), bctrl, items[index].json)),
			};
		});
	});

	const jobs = planned.filter(Boolean);
	const nameLane = laneNamer(jobs.flatMap(({ changes }) => changes ?? []));
	const laneOf = ({ changes, index }: Job): unknown => (changes ? nameLane(changes) : index);
	await inLanes(jobs, concurrency, laneOf, async ({ index, run }) => {
		await outcomes.attempt(index, async (progress) => {
			progress.output = [await run(progress)].flat();
		});
	});

	// Retrying an item would undo a later one for the same tool, so its failure stands.
	const overtaken = new Set<unknown>();
	for (const job of jobs.reverse()) {
		if (outcomes.isDone(job.index)) overtaken.add(laneOf(job));
		else if (overtaken.has(laneOf(job))) outcomes.neverRetry(job.index);
	}
}
