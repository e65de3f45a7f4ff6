// The plan in words, for the person who reads or approves it.
import type { IDataObject } from 'n8n-workflow';

import { listed, type Problem } from '../../problem';
import type { Changes } from '../tool/definition/compare';
import type { ToolSettings } from '../tool/definition/settings';
import type { Decision } from '../tool/writer';
import type { SetPlan, Step } from './plan';

const LONGEST_VALUE = 300;

const VERBS: Record<string, string> = { created: 'Create', updated: 'Update', deleted: 'Delete' };

/** @param settings Those of the tool's row, if it has one. */
export function summaryOf(
	{ action, name, changes, usedBy }: IDataObject,
	settings?: ToolSettings,
	refusal?: Problem,
): string {
	const details = Object.entries(changes as Changes).map(([setting, { from, to }]) =>
		setting === 'source'
			? 'source is written again'
			: `${setting} from ${short(from)} to ${short(to)}`,
	);
	if (action === 'created' && settings?.url) details.push(`url ${short(settings.url)}`);
	if (action === 'deleted' && !settings) details.push('it has no row');
	const agents = (usedBy ?? []) as string[];
	if (agents.length > 0) details.push(`used by ${listed(agents)}`);
	if (refusal) details.push(`BLOCKED: ${refusal.fullText}`);
	return `${VERBS[String(action)] ?? 'Keep'} ${name}${details.length > 0 ? ': ' : ''}${details.join('; ')}`;
}

/** Its source may well be what BCTRL has already. */
const isRewrite = ({ changes }: Decision): boolean => Object.keys(changes).join() === 'source';

/** The HTML above a dry run's items, which follow the input and so do not bring the changes to the top. */
export function overviewOf(plans: SetPlan[], mayApply: boolean): string {
	const saves = plans.flatMap((plan) => plan.saves);
	const those = (matches: (decision: Decision) => boolean): Step[] =>
		saves.filter(({ decision }) => matches(decision));
	const deleted = plans.flatMap(({ deletions }) => deletions.all.map(({ tool }) => tool.name));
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
	].join('<br>');
}

function short(value: unknown): string {
	const text = JSON.stringify(value);
	return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
