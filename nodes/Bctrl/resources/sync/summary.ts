// The plan in words, for the person who reads or approves it.
import type { IDataObject, JsonValue } from 'n8n-workflow';

import { isObject, objectOf, sameJson } from '../../json';
import { sharedEnds } from '../../parse/nearest';
import { asHtml, hideToken, listed, type Problem } from '../../problem';
import { placeText } from '../space/locator';
import type { Changes } from '../tool/definition/compare';
import type { ToolSettings } from '../tool/definition/settings';
import type { SetPlan } from './plan';

/** How much of a long value is shown on either side of what differs. */
const CONTEXT = 40;

const VERBS: Record<string, string> = { created: 'Create', updated: 'Update', deleted: 'Delete' };

/** @param settings Those of the row that asks for it, if one does. */
export function summaryOf(
	{ action, name, changes, usedBy, renamedTo, row }: IDataObject,
	place: string,
	settings?: ToolSettings,
	refusal?: Problem,
): string {
	const { source, ...others } = changes as Changes;
	const agents = listed((usedBy ?? []) as string[]);
	const added = action === 'created' ? settings : undefined;
	const details = [
		...Object.entries(others).flatMap(([setting, { from, to }]) => differences(setting, from, to)),
		added?.url && `url ${JSON.stringify(hideToken(added.url))}`,
		added?.authSecret && `signed with ${added.authSecret}`,
		added?.description && `description ${JSON.stringify(added.description)}`,
		added?.inputSchema && `inputSchema ${JSON.stringify(added.inputSchema)}`,
		action === 'deleted' && !settings && !renamedTo && 'it has no row',
		row && !renamedTo && objectOf(row).type !== 'webhook' && 'it CANNOT be made again',
		renamedTo && `${renamedTo} takes its place`,
		agents && `used by ${agents}`,
		refusal && `BLOCKED: ${refusal.fullText}`,
		(source ?? added) && settings?.source && `its code becomes:\n${settings.source}`,
	].filter(Boolean);
	const verb =
		VERBS[String(action)] ?? (settings && 'isDeleted' in settings ? 'Already gone:' : 'Keep');
	const subject = `${verb} ${name}${place && ` in ${place}`}`;
	return details.length > 0 ? `${subject}: ${details.join('; ')}` : subject;
}

/** Each part that differs, by its path. */
function differences(path: string, from?: JsonValue, to?: JsonValue): string[] {
	if (sameJson(from, to)) return [];
	if (isObject(from) && isObject(to)) {
		const keys = Object.keys({ ...from, ...to });
		return keys.flatMap((key) => differences(`${path}.${key}`, from[key], to[key]));
	}
	const [a, b] = [from, to].map((value) => JSON.stringify(value) ?? 'nothing');
	const [start, end] = sharedEnds(a, b);
	const shown = (text: string) =>
		(start > CONTEXT ? '…' : '') +
		text.slice(Math.max(0, start - CONTEXT), text.length - end + CONTEXT) +
		(end > CONTEXT ? '…' : '');
	return [`${path} from ${shown(a)} to ${shown(b)}`];
}

/** With several sets, each name is followed by its customer. */
export const namesIn = (plans: SetPlan[], namesOf: (plan: SetPlan) => string[]): string[] =>
	plans.flatMap((plan) => {
		const place = plans.length > 1 && placeText(plan.set.client, plan.spaceName);
		return namesOf(plan).map((name) => (place ? `${name} in ${place}` : name));
	});

/** The HTML above a dry run's items, which follow the input and so do not bring the changes to the top. */
export function overviewOf(plans: SetPlan[], mayApply: boolean): string {
	const those = (action: string) =>
		namesIn(plans, ({ saves }) =>
			saves
				.filter(({ decision }) => decision.action === action)
				.map(({ name, decision: { existing, changes } }) =>
					existing ? `${name} (${Object.keys(changes).join(', ')})` : name,
				),
		);
	const deleted = namesIn(plans, ({ deletions }) => deletions.all.map(({ tool }) => tool.name));
	const [created, updated] = [those('created'), those('updated')];
	const groups = Object.entries({ Deletes: deleted, Creates: created, Updates: updated })
		.filter(([, names]) => names.length > 0)
		.map(([verb, names]) => `<b>${verb}:</b> ${asHtml(listed(names))}`);
	const way = plans[0]?.set.serves ? 'publish the workflow' : "turn off 'Dry Run'";
	return [
		`Dry run: nothing was written. The plan creates ${created.length}, updates ${updated.length} and deletes ${deleted.length}.`,
		...groups,
		...(mayApply && groups.length > 0 ? [`To apply it, ${way}.`] : []),
	].join('<br>');
}
