import { NodeOperationError } from 'n8n-workflow';
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { Client } from '../api/client';
import { Tools } from '../api/tools';
import { Values } from '../input/values';
import { readConcurrency, type Operation, type Task } from '../operations/operation';
import { Problem } from '../problem';
import { Journal } from './journal';
import { inLanes, laneNamer } from './lanes';
import { doneNote } from './summary';

interface Job extends Task {
	index: number;
}

/** Checks every item, then runs them, and gives their outputs in input order. */
export async function runItems(
	context: IExecuteFunctions,
	operation: Operation,
): Promise<INodeExecutionData[]> {
	const node = context.getNode();
	const stop = context.getExecutionCancelSignal();
	// An agent is told the whole of a returned error, but little or nothing of a thrown one.
	const keepsGoing = context.continueOnFail() || node.type.endsWith('Tool');
	const journal = new Journal(context, `${operation.resource}.${operation.entry.value}`);
	const indexes = [...context.getInputData().keys()];
	const todo = indexes.filter((index) => !journal.of(index).output);
	const problems = new Map<number, Problem>();

	const constants = new Map();
	const valuesOf = (index: number): Values => {
		const evaluate = (path: string): unknown =>
			context.getNodeParameter(path, index, undefined, { skipValidation: true });
		return new Values(node.parameters, evaluate, constants);
	};

	async function attempt(index: number, work: () => Promise<void>): Promise<void> {
		if (stop?.aborted || (problems.size > 0 && !keepsGoing)) return;
		await work().catch((error: unknown) => problems.set(index, Problem.from(error)));
	}

	async function run(): Promise<void> {
		const client = await Client.open(context, stop);
		const bctrl = { client, tools: new Tools(client), logger: context.logger };
		const limit = readConcurrency(valuesOf(0), operation);

		const planned: Job[] = [];
		await inLanes(todo, limit, Number, async (index) => {
			await attempt(index, async () => {
				const item = context.getInputData()[index].json;
				planned[index] = { index, ...(await operation.plan(valuesOf(index), bctrl, item)) };
			});
		});

		const jobs = planned.filter(Boolean);
		const nameLane = laneNamer(jobs.flatMap(({ changes }) => changes ?? []));
		const laneOf = ({ changes, index }: Job): unknown => (changes ? nameLane(changes) : index);
		await inLanes(jobs, limit, laneOf, async ({ index, run: work }) => {
			await attempt(index, async () => {
				const progress = journal.of(index);
				progress.output = [await work(progress)].flat();
			});
		});

		// Retrying an item would undo a later one for the same tool, so its failure stands.
		const overtaken = new Set<unknown>();
		for (const job of jobs.reverse()) {
			const problem = problems.get(job.index);
			if (journal.of(job.index).output) overtaken.add(laneOf(job));
			else if (problem && overtaken.has(laneOf(job))) {
				journal.of(job.index).output = [problem.toItemJson()];
			}
		}
	}

	await run().catch((error: unknown) => {
		for (const index of todo) problems.set(index, Problem.from(error));
	});

	if (stop?.aborted) throw new NodeOperationError(node, 'The execution was canceled');
	const failed = indexes.find((index) => problems.has(index));
	if (failed !== undefined && !keepsGoing) {
		const done = indexes.filter((index) => journal.of(index).output);
		const note = doneNote(done, indexes.length);
		throw Problem.from(problems.get(failed)).with(note).toNodeError(node, failed);
	}

	const output = indexes.flatMap((item) => {
		const results = journal.of(item).output ?? [Problem.from(problems.get(item)).toItemJson()];
		return results.map((json) => ({ json, pairedItem: { item } }));
	});
	// n8n retries a node that did not throw when its first output item is an error.
	if (!node.retryOnFail || !output[0]?.json.error) journal.discard();
	return output;
}
