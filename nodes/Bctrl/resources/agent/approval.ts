import type { INodeProperties } from 'n8n-workflow';

import { isAgentVariant } from '../../form/nodeValues';
import { flag } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Item } from '../../run/operation';

export const approveField: INodeProperties = {
	displayName: 'Approve New Version',
	name: 'approve',
	type: 'boolean',
	default: false,
	description:
		'Whether this run counts as the approval for an Agent that requires one. If not, such an Agent gets a draft and the item fails.',
};

export function readApprove({ values, context }: Item): boolean {
	const approves = values.options.optional(approveField, flag) ?? false;
	if (!approves || !isAgentVariant(context.getNode())) return approves;
	throw new Problem(
		"An AI agent cannot approve an Agent's new version",
		`The workflow's owner must remove the option '${approveField.displayName}'`,
	);
}
