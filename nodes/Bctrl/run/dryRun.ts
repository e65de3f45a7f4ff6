import type { IDataObject, IExecuteFunctions } from 'n8n-workflow';

import { oncePerObject } from '../memo';
import { Problem, quote, unlessThrown } from '../problem';

/** The dry run that comes before this node, unless a real Sync has followed it. */
export const dryRunBefore = oncePerObject((context: IExecuteFunctions) => {
	const { $ } = context.getWorkflowDataProxy(0);
	const own = context.getNode();
	// From the nodes' output, as one between them may drop an item's fields.
	const earlier = context
		.getParentNodes(own.name)
		.filter(({ name, type }) => /\.bctrl(ToolServer)?$/.test(type) && name !== own.name)
		.map(({ name }) => ({ name, plan: plansIn(unlessThrown(() => $(name).all(0)) ?? []) }));
	const applied = earlier
		.filter(({ plan }) => plan.some(({ dryRun }) => dryRun === false))
		.flatMap(({ name }) => context.getParentNodes(name).map((node) => node.name));
	const dry = earlier.filter(({ name, plan }) => plan.some(isDry) && !applied.includes(name));
	if (dry.length > 0) {
		return { label: `the dry run of ${quote(dry[0].name)}`, plan: dry.flatMap(({ plan }) => plan) };
	}

	// A sub-workflow sees only the items.
	const plan = plansIn(context.getInputData()).filter(isDry);
	return plan.length > 0 ? { label: 'a dry run', plan } : undefined;
});

/** Sync's items, and those of a dry run for an Agent. */
const plansIn = (items: Array<{ json: IDataObject }>): IDataObject[] =>
	items
		.map(({ json }) => json)
		.filter((json) => 'planId' in json || ('agent' in json && 'changes' in json && isDry(json)));

const isDry = ({ dryRun }: IDataObject) => dryRun === true;

export function assertNoDryRunBefore(context: IExecuteFunctions): void {
	const dryRun = dryRunBefore(context);
	if (!dryRun) return;
	throw new Problem(
		`This node writes nothing after ${dryRun.label}`,
		"To apply it, turn off 'Dry Run' there. For BCTRL Tool Server, publish the workflow",
	);
}
