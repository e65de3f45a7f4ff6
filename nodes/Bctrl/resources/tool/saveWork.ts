import type { Client } from '../../http/client';
import type { Work } from '../../run/operation';
import type { Reference } from '../../run/reference';
import type { ToolSettings } from './definition/settings';
import { savedTool } from './output';
import { toolReader } from './reader';
import { decide, saveTool } from './writer';

/** One item of Update or Create or Update. What BCTRL cannot change is refused before any write. */
export function saveWork(client: Client, tool: Reference, settings: ToolSettings): Work {
	const wanted = { reference: tool, settings };
	toolReader(client).want(tool);
	return {
		changes: toolReader(client).orderKey(tool),
		sends: wanted,
		precheck: async () => await decide(client, wanted),
		run: async (progress) => ({
			json: savedTool(await saveTool(client, wanted, progress), settings),
		}),
	};
}
