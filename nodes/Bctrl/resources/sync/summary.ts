import type { IDataObject } from 'n8n-workflow';

import { listed } from '../../problem';
import type { Changes } from '../tool/definition/compare';
import type { Decision } from '../tool/writer';
import type { PlannedTool, SpacePlan } from './plan';

const LONGEST_VALUE = 300;

const VERBS: Record<string, string> = { created: 'Create', updated: 'Update', deleted: 'Delete' };

/**
 * A step of the plan in one line, for the person who approves it.
 * @param url Where a new tool sends its calls.
 */
export function summaryOf(
	{ action, name, changes, usedBy, blocked }: IDataObject,
	url?: string,
): string {
	const details = Object.entries(changes as Changes).map(([setting, { from, to }]) =>
		setting === 'source'
			? 'source is written again'
			: `${setting} from ${short(from)} to ${short(to)}`,
	);
	if (action === 'created' && url) details.push(`url ${short(url)}`);
	const agents = (usedBy ?? []) as string[];
	if (agents.length > 0) details.push(`used by ${listed(agents)}`);
	if (blocked) details.push(`BLOCKED: ${blocked}`);
	return `${VERBS[String(action)] ?? 'Keep'} ${name}${details.length > 0 ? ': ' : ''}${details.join('; ')}`;
}

/** Its source may well be what BCTRL has already. */
const isRewrite = ({ changes }: Decision): boolean => Object.keys(changes).join() === 'source';

/** The lines of HTML above a dry run's items, which follow the input and so do not bring the changes to the top. */
export function overviewOf(plans: SpacePlan[], mayApply: boolean): string[] {
	const tools = plans.flatMap((plan) => plan.tools);
	const those = (matches: (decision: Decision) => boolean): PlannedTool[] =>
		tools.filter(({ decision }) => matches(decision));
	const deleted = plans.flatMap(({ deletions }) => deletions.map(({ tool }) => tool.name));
	const created = those(({ action }) => action === 'created').map(({ name }) => name);
	const updated = those((each) => each.action === 'updated' && !isRewrite(each)).map(
		({ name, decision }) => `${name} (${Object.keys(decision.changes).join(', ')})`,
	);
	const rewritten = those(isRewrite).map(({ name }) => name);

	const groups = Object.entries({
		Deletes: deleted,
		Creates: created,
		Updates: updated,
		'Writes the source again': rewritten,
	})
		.filter(([, names]) => names.length > 0)
		.map(([verb, names]) => `<b>${verb}:</b> ${listed(names).replaceAll('<', '&lt;')}`);
	return [
		`Dry run: nothing was written. The plan creates ${created.length}, updates ${updated.length} and deletes ${deleted.length}.`,
		...groups,
		...(mayApply && groups.length > 0 ? ["To apply it, turn off 'Dry Run'."] : []),
	];
}

function short(value: unknown): string {
	const text = JSON.stringify(value);
	return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
