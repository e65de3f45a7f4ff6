import type { IExecuteFunctions, INodeExecutionData, NodeTypeAndVersion } from 'n8n-workflow';

import { unlessThrown } from '../problem';
import type { RunContext } from './execution';

/** The items at each output of one run of a node. */
export type NodeRun = INodeExecutionData[][];

/** The nodes from which a path leads to this one. */
export const nodesBefore = (
	context: RunContext,
	name = context.getNode().name,
): NodeTypeAndVersion[] => context.getParentNodes(name, { includeNodeParameters: true });

export const nodesJustBefore = (context: IExecuteFunctions, name: string): string[] =>
	context.getParentNodes(name, { depth: 1 }).map((node) => node.name);

/** What a node has given so far in this execution. */
export function runsOf(context: IExecuteFunctions, name: string): NodeRun[] {
	const { $items } = context.getWorkflowDataProxy(0);
	// n8n throws for a run or an output that does not exist.
	const outputsOf = (run: number): NodeRun =>
		untilUndefined((output) => unlessThrown(() => $items(name, output, run) ?? []));
	return untilUndefined((run) => {
		const outputs = outputsOf(run);
		return outputs.length > 0 ? outputs : undefined;
	});
}

function untilUndefined<T>(read: (index: number) => T | undefined): T[] {
	const all: T[] = [];
	for (let next = read(0); next !== undefined; next = read(all.length)) all.push(next);
	return all;
}
