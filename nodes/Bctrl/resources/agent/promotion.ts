import { isAgentVariant, type Field } from '../../form/values';
import { flag } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Item } from '../../run/operation';

const approveField: Field = {
	displayName: 'Approve New Version',
	name: 'approve',
	type: 'boolean',
	kind: 'setting',
	default: false,
	description:
		'Whether this run counts as the approval for an Agent that requires one. If not, the item fails.',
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

export interface PromotionOptions {
	/** This run is the approval, should the Agent require one. */
	approve: boolean;
	/** A draft with other changes is no obstacle. */
	replaceDraft: boolean;
}

/** How a new version goes live. */
export interface Promotion extends PromotionOptions {
	promote: boolean;
}

export const readPromotion = (item: Item): Promotion => ({
	promote: item.values.read(promoteField, flag),
	...readPromotionOptions(item),
});

export function readPromotionOptions({ values: { options }, context }: Item): PromotionOptions {
	const approve = options.optional(approveField, flag) ?? false;
	if (approve && isAgentVariant(context.getNode())) {
		throw new Problem(
			"An AI agent cannot approve an Agent's new version",
			`The workflow's owner must remove the option '${approveField.displayName}'`,
		);
	}
	return { approve, replaceDraft: options.optional(replaceDraftField, flag) ?? false };
}

export const TURN_ON_APPROVE = `add the option '${approveField.displayName}' and turn it on`;
