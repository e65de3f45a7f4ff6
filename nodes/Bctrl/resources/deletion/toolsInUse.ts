import type { Field } from '../../form/values';
import { oneOf, quote } from '../../parse/scalars';
import { listed, Problem } from '../../problem';
import type { Item } from '../../run/operation';
import { promotionOptions, readPromotionOptions, type PromotionOptions } from '../agent/promotion';
import type { Holder } from './holders';

const toolsInUseField: Field = {
	displayName: 'Tools in Use',
	name: 'toolsInUse',
	type: 'options',
	kind: 'setting',
	default: 'refuse',
	description: 'What to do when an Agent, or a draft of one, has a tool that is to be deleted',
	options: [
		{ name: 'Refuse', value: 'refuse', description: 'Write nothing, and name the Agents' },
		{
			name: 'Take From Agents',
			value: 'release',
			description: 'First give each Agent a new version without it',
		},
		{ name: 'Delete Anyway', value: 'ignore', description: 'The Agents go on listing it' },
	],
};

export const inUseOptions = [toolsInUseField, ...promotionOptions];

const CHOICES = ['refuse', 'release', 'ignore'] as const;

export interface InUse extends PromotionOptions {
	toolsInUse: (typeof CHOICES)[number];
}

export const readInUse = (item: Item): InUse => ({
	toolsInUse: item.values.options.optional(toolsInUseField, oneOf(CHOICES)) ?? 'refuse',
	...readPromotionOptions(item),
});

export function inUse(name: string, holders: Holder[]): Problem {
	const agents = holders.map(
		({ agent, isPromoted }) => quote(agent.name) + (isPromoted ? '' : ' (in a draft)'),
	);
	return new Problem(
		`The tool ${quote(name)} cannot be deleted while ${agents.length > 1 ? 'these Agents have' : 'this Agent has'} it: ${listed(agents.sort())}`,
		`If they can do without it, set the option '${toolsInUseField.displayName}' to Take From Agents`,
	);
}
