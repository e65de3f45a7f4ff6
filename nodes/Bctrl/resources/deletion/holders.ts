import type { Client } from '../../http/client';
import { hasRoute } from '../../http/connection';
import { collect } from '../../http/pager';
import { remembered } from '../../memo';
import { agentList, readDrafts, type Agent } from '../agent/routes';
import type { Tool } from '../tool/types';

/** An Agent that lists a tool. */
export interface Holder {
	agent: Agent;
	/** False if only a draft lists it. */
	isPromoted: boolean;
}

export type HoldersOf = (tool: Tool) => Holder[];

export const hasAgents = ({ version }: Client): boolean => hasRoute(version, agentList().path);

/** Reads the Agents of a Space, with their drafts. */
export async function readHolders(client: Client, space: string | undefined): Promise<HoldersOf> {
	const agents = hasAgents(client) ? await collect(client, agentList(space)) : [];
	const drafts = await Promise.all(agents.map(async (agent) => await readDrafts(client, agent)));
	const byRef = new Map<string, Agent[]>();
	for (const [at, agent] of agents.entries()) {
		const refs = [agent.version, ...drafts[at]].flatMap(({ tools }) => tools);
		for (const ref of refs) remembered(byRef, ref, () => []).push(agent);
	}
	return ({ id, name }) =>
		[...new Set([id, name].flatMap((ref) => byRef.get(ref) ?? []))].map((agent) => ({
			agent,
			isPromoted: [id, name].some((ref) => agent.version.tools.includes(ref)),
		}));
}
