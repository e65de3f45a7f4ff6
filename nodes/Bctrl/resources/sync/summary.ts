import type { IDataObject } from 'n8n-workflow';

import { listed } from '../../problem';
import type { Changes } from '../tool/definition/compare';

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

function short(value: unknown): string {
	const text = JSON.stringify(value);
	return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
