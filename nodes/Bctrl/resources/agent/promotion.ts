import { toggle } from '../../form/fields';
import { isAgentVariant } from '../../form/values';
import { flag } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import type { Item } from '../../run/operation';
import type { Agent } from './routes';

export const approveField = toggle(
	'Approve New Version',
	'approve',
	'Whether this run counts as the approval for an Agent that requires one. If not, the item fails.',
);

export const promoteField = toggle(
	'Promote',
	'promote',
	'Whether new tasks get the change at once. If not, it waits in BCTRL as a draft version.',
	true,
);

const replaceDraftField = toggle(
	'Replace Draft',
	'replaceDraft',
	'Whether to build on the promoted version although a draft has other changes, which the new version then lacks',
);

export const dryRunField = toggle(
	'Dry Run',
	'dryRun',
	'Whether to only show the plan, and write nothing',
	true,
);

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
	dryRun?: boolean;
}

export const readPromotion = (item: Item): Promotion => ({
	promote: item.values.read(promoteField, flag),
	dryRun: item.values.options.optional(dryRunField, flag) ?? false,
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

export const lacksApproval = ({ version }: Agent, { promote, approve }: Promotion): boolean =>
	version.requireApprovalForPromotion && promote && !approve;

export const needsApproval = ({ name }: Agent): Problem =>
	new Problem(
		`The Agent ${quote(name)} needs approval for a new version`,
		`If this workflow may give it, ${TURN_ON_APPROVE}`,
	);
