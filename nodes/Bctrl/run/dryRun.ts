import type { IDataObject, IExecuteFunctions } from 'n8n-workflow';

import { quote } from '../parse/scalars';
import { Problem, unlessThrown } from '../problem';

export interface DryRun {
	/** What a message calls it. */
	label: string;
	plan: IDataObject[];
}

/** The dry run that comes before this node, unless a real Sync has followed it. */
export function dryRunBefore(context: IExecuteFunctions): DryRun | undefined {
	const { $ } = context.getWorkflowDataProxy(0);
	const own = context.getNode();
	// From the nodes' output, as one between them may drop an item's fields.
	const earlier = context
		.getParentNodes(own.name)
		.filter(({ name, type }) => type === own.type && name !== own.name)
		.map(({ name }) => ({ name, plan: plansIn(unlessThrown(() => $(name).all(0)) ?? []) }));
	const applied = earlier
		.filter(({ plan }) => plan.some(({ dryRun }) => dryRun === false))
		.flatMap(({ name }) => context.getParentNodes(name).map((node) => node.name));
	const dry = earlier.find(({ name, plan }) => plan.some(isDry) && !applied.includes(name));
	if (dry) return { label: `the dry run of ${quote(dry.name)}`, plan: dry.plan };

	// A sub-workflow sees only the items.
	const plan = plansIn(context.getInputData()).filter(isDry);
	return plan.length > 0 ? { label: 'the dry run of a Sync', plan } : undefined;
}

const plansIn = (items: Array<{ json: IDataObject }>): IDataObject[] =>
	items.map(({ json }) => json).filter((json) => 'planId' in json);

const isDry = ({ dryRun }: IDataObject): boolean => dryRun === true;

export function assertNoDryRunBefore(context: IExecuteFunctions): void {
	const dryRun = dryRunBefore(context);
	if (!dryRun) return;
	throw new Problem(
		`This node writes nothing after ${dryRun.label}`,
		"Once the plan is as you want it, turn off 'Dry Run' there",
	);
}
