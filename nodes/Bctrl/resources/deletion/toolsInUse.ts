import { updateDisplayOptions } from 'n8n-workflow';

import type { Field } from '../../form/values';
import { perClient, type Client } from '../../http/client';
import { hasRoute } from '../../http/connection';
import { collect } from '../../http/pager';
import { remembered } from '../../memo';
import { oneOf, quote } from '../../parse/scalars';
import { adding, hasStatus, listed, Problem } from '../../problem';
import type { Item } from '../../run/operation';
import { changeAgent } from '../agent/change';
import { approveField, readApprove } from '../agent/promotion';
import { agentList, type Agent } from '../agent/routes';
import type { ToolChange } from '../agent/toolSet';
import type { Tool } from '../tool/types';

const toolsInUseField: Field = {
	displayName: 'Tools in Use',
	name: 'toolsInUse',
	type: 'options',
	kind: 'setting',
	default: 'refuse',
	description: 'What to do when a tool that is to be deleted is one that an Agent has',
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

export const inUseOptions = [
	toolsInUseField,
	...updateDisplayOptions({ show: { toolsInUse: ['release'] } }, [approveField]),
];

const CHOICES = ['refuse', 'release', 'ignore'] as const;

export interface InUse {
	toolsInUse: (typeof CHOICES)[number];
	approve: boolean;
}

export const readInUse = (item: Item): InUse => ({
	toolsInUse: item.values.options.optional(toolsInUseField, oneOf(CHOICES)) ?? 'refuse',
	approve: readApprove(item),
});

export const hasAgents = ({ version }: Client): boolean => hasRoute(version, agentList().path);

/** A Space's Agents, by each name or ID that their promoted versions list. */
export const agentsByTool = perClient(async (client, space?: string) => {
	const byTool = new Map<string, Agent[]>();
	for (const agent of hasAgents(client) ? await collect(client, agentList(space)) : []) {
		for (const ref of agent.version.tools) remembered(byTool, ref, () => []).push(agent);
	}
	return byTool;
});

/** All that a run takes from one Agent makes one version of it. */
const releaseFrom = perClient<
	[agentId: string],
	{ changes: ToolChange[]; done?: Promise<unknown> }
>(() => ({ changes: [] }));

export interface Use {
	/** The names of the Agents that have the tool. */
	usedBy: string[];
	refusal?: Problem;
	/** Comes before the deletion, and throws if the tool must stay. */
	release(): Promise<void>;
}

/** Finds who has a tool that is to be deleted. Writes nothing. */
export async function useOf(
	client: Client,
	tool: Tool,
	{ toolsInUse, approve }: InUse,
): Promise<Use> {
	const { id, name, spaceId } = tool;
	const byTool = await agentsByTool(client, spaceId ?? undefined).catch((error: unknown) => {
		if (toolsInUse === 'ignore' && hasStatus(error, 403)) return undefined;
		return adding(`Before it deletes, the node looks which Agents have ${quote(name)}`)(error);
	});
	const agents = [...new Set([id, name].flatMap((ref) => byTool?.get(ref) ?? []))];
	const usedBy = agents.map((agent) => agent.name).sort();
	const released = toolsInUse === 'release' ? agents : [];
	for (const agent of released) {
		releaseFrom(client, agent.id).changes.push({ action: 'remove', id, name });
	}
	return {
		usedBy,
		refusal: toolsInUse === 'refuse' && usedBy.length > 0 ? inUse(name, usedBy) : undefined,
		async release() {
			for (const agent of released) {
				const release = releaseFrom(client, agent.id);
				const wanted = { changes: release.changes, promote: true, approve, replaceDraft: false };
				await (release.done ??= changeAgent(client, agent, wanted));
			}
		},
	};
}

const inUse = (name: string, usedBy: string[]): Problem =>
	new Problem(
		`The tool ${quote(name)} cannot be deleted while ${usedBy.length > 1 ? 'these Agents have' : 'this Agent has'} it: ${listed(usedBy.map(quote))}`,
		`If they can do without it, set the option '${toolsInUseField.displayName}' to Take From Agents`,
	);
