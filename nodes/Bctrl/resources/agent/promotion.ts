import { isAgentVariant } from '../../form/nodeValues';
import type { Field } from '../../form/values';
import { flag } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Item } from '../../run/operation';

export const approveField: Field = {
	displayName: 'Approve New Version',
	name: 'approve',
	type: 'boolean',
	kind: 'setting',
	default: false,
	description:
		'Whether this run counts as the approval for an Agent that requires one. If not, such an Agent gets a draft and the item fails.',
};

export const promoteField: Field = {
	displayName: 'Promote',
	name: 'promote',
	type: 'boolean',
	kind: 'setting',
	default: true,
	description:
		'Whether new tasks get the change at once. If not, it waits in BCTRL as a draft version.',
};

const replaceDraftField: Field = {
	displayName: 'Replace Draft',
	name: 'replaceDraft',
	type: 'boolean',
	kind: 'setting',
	default: false,
	description:
		'Whether to build on the promoted version although a draft has other changes, which the new version then lacks',
};

export const promotionOptions = [approveField, replaceDraftField];

/** How a new version goes live. */
export interface Promotion {
	promote: boolean;
	/** This run is the approval, should the Agent require one. */
	approve: boolean;
	/** A draft with other changes is no obstacle. */
	replaceDraft: boolean;
}

export const readPromotion = (item: Item): Promotion => ({
	promote: item.values.read(promoteField, flag),
	approve: readApprove(item),
	replaceDraft: item.values.options.optional(replaceDraftField, flag) ?? false,
});

export function readApprove({ values, context }: Item): boolean {
	const approves = values.options.optional(approveField, flag) ?? false;
	if (!approves || !isAgentVariant(context.getNode())) return approves;
	throw new Problem(
		"An AI agent cannot approve an Agent's new version",
		`The workflow's owner must remove the option '${approveField.displayName}'`,
	);
}
