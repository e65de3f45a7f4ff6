import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';

import { quote } from '../parse/scalars';
import { Problem } from '../problem';
import { nodesBefore, runsOf } from './earlierNodes';

const isPlan = ({ json }: INodeExecutionData): boolean => json.dryRun === true && 'planId' in json;

/** Throws if the node's input comes from a dry run, unless a real Sync has followed that. */
export function assertNoDryRunBefore(context: IExecuteFunctions): void {
	const syncs = nodesBefore(context)
		.filter(
			({ type, parameters }) => type === context.getNode().type && parameters?.operation === 'sync',
		)
		.map(({ name }) => ({ name, items: runsOf(context, name).at(-1)?.[0] ?? [] }));
	const applied = syncs
		.filter(({ items }) => items.some(({ json }) => json.dryRun === false))
		.flatMap(({ name }) => nodesBefore(context, name).map((node) => node.name));
	const dry = syncs.find(({ name, items }) => items.some(isPlan) && !applied.includes(name));
	// A sub-workflow sees only the items.
	if (!dry && !context.getInputData().some(isPlan)) return;
	throw new Problem(
		`This node writes nothing after the dry run of ${dry ? quote(dry.name) : 'a Sync'}`,
		"Once the plan is as you want it, turn off 'Dry Run' there",
	);
}
