import type { IDataObject } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { hideToken } from '../../problem';
import type { Work } from '../../run/operation';
import type { Reference } from '../../run/reference';
import type { Changes } from './definition/compare';
import type { ToolSettings } from './definition/settings';
import { toolReader } from './reader';
import { withoutToken } from './routes';
import { decide, saveTool, type Decision } from './writer';

const TURN_NOT_KNOWN =
	'BCTRL neither tells nor changes the turn. To use this Turn ID, delete the tool first.';

function shownChanges({ url, ...changes }: Changes): Changes {
	if (!url) return changes;
	return { url: { from: hideToken(String(url.from)), to: hideToken(String(url.to)) }, ...changes };
}

/** What was, or would be, done to a tool. */
export const report = (
	{ action, changes }: Decision,
	{ sourceTurnId }: ToolSettings,
): IDataObject => ({
	action,
	changes: shownChanges(changes),
	...(sourceTurnId && action !== 'created' && { warning: TURN_NOT_KNOWN }),
});

/** One item of Update or Create or Update. What BCTRL cannot change is refused before any write. */
export function saveWork(client: Client, tool: Reference, settings: ToolSettings): Work {
	const wanted = { reference: tool, settings };
	toolReader(client).want(tool);
	return {
		changes: toolReader(client).orderKey(tool),
		sends: wanted,
		precheck: () => decide(client, wanted),
		async run(progress) {
			const saved = await saveTool(client, wanted, progress);
			const { action, ...details } = report(saved, settings);
			const { name, ...rest } = withoutToken(saved.tool);
			// What was done comes first, as the editor has room for the first few keys only.
			return { json: { action, name, ...details, ...rest } };
		},
	};
}
