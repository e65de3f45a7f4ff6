import { dedupe } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { adding } from '../../problem';
import { eachItem, type Operation, type Resource } from '../../run/operation';
import type { Progress } from '../../run/progress';
import type { Reference } from '../../run/reference';
import { defaultSpaceId } from '../space/locator';
import { readTool, toolField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import type { Tool } from '../tool/types';
import { deleteTool } from '../tool/writer';
import { agentsByTool, hasAgents, inUseOptions, readInUse, useOf, type Use } from './toolsInUse';

type DeleteProgress = Progress<Pick<Use, 'usedBy'>>;

const remove: Operation = {
	resource: 'tool',
	entry: {
		name: 'Delete',
		value: 'delete',
		action: 'Delete tool',
		description: 'Remove a custom tool. The records of its calls are kept.',
	},
	fields: [toolField],
	options: inUseOptions,
	plan: eachItem(async (item) => {
		const { values, client } = item;
		const inUse = readInUse(item);
		const reference = await readTool(values, client);
		toolReader(client).want(reference);
		let use: Use | undefined;
		return {
			changes: toolReader(client).orderKey(reference),
			sends: reference,
			async precheck({ notes, hasEffect }: DeleteProgress) {
				const tool = !hasEffect && hasAgents(client) && (await findBesideAgents(client, reference));
				if (!tool) return;
				use = await useOf(client, tool, inUse);
				if (use.refusal) throw use.refusal;
				notes.usedBy = dedupe([...(notes.usedBy ?? []), ...use.usedBy]);
			},
			async run(progress: DeleteProgress) {
				await use?.release().catch(adding('The tool was not deleted'));
				const id = await deleteTool(client, reference, progress);
				return { json: { deleted: true, id, usedBy: progress.notes.usedBy ?? [] } };
			},
		};
	}),
};

/** Reads the Space's Agents meanwhile, which saves a round trip. */
async function findBesideAgents(client: Client, tool: Reference): Promise<Tool | undefined> {
	const agents = async (): Promise<unknown> =>
		await agentsByTool(client, tool.space ?? (await defaultSpaceId(client)));
	const [found] = await Promise.all([
		toolReader(client).find(tool),
		agents().catch(() => undefined),
	]);
	return found;
}

export const deletionResource: Resource = { operations: [remove] };
