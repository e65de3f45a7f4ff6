import type { JsonObject } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { collect, type List } from '../../http/pager';
import { objectWith } from '../../http/request';
import { isObject } from '../../json';
import { quote } from '../../parse/scalars';
import { ifMissing } from '../../problem';
import type { Reference } from '../../run/reference';

export type AgentVersion = {
	id: string;
	version: number;
	model: string;
	instructions: string;
	memory: string;
	requireApprovalForPromotion: boolean;
	scope: JsonObject;
	/** Names or IDs. */
	tools: string[];
};

export type Agent = {
	id: string;
	name: string;
	spaceId: string;
	promotedVersion: number;
	latestVersion: number;
	/** The promoted one. */
	version: AgentVersion;
};

const isVersion = (body: unknown): body is AgentVersion =>
	isObject(body) && typeof body.version === 'number' && Array.isArray(body.tools);

export const isAgent = (body: unknown): body is Agent =>
	objectWith<Agent>('id', 'name', 'spaceId')(body) && isVersion(body.version);

export const agentPath = (ref: string): string => `/v1/agents/${encodeURIComponent(ref)}`;

export const agentList = (space?: string): List<Agent> => ({
	path: '/v1/agents',
	space,
	isEntry: isAgent,
});

export async function readAgent(client: Client, { space, ref, isName }: Reference): Promise<Agent> {
	return await client
		.read({ path: agentPath(ref), space }, isAgent)
		.catch(
			ifMissing(
				`There is no Agent ${isName ? 'named' : 'with the ID'} ${quote(ref)} in the Space`,
				"Check the spelling in 'Agent', and that 'Space' is the right one",
			),
		);
}

/** The versions after the promoted one, newest first. */
export async function readDrafts(client: Client, agent: Agent): Promise<AgentVersion[]> {
	const { id, spaceId: space, latestVersion, promotedVersion } = agent;
	if (latestVersion === promotedVersion) return [];
	const list = {
		path: `${agentPath(id)}/versions`,
		space,
		query: { order: 'desc' },
		isEntry: isVersion,
	};
	// By number, as the order is only asked for.
	const isDraft = ({ version }: AgentVersion): boolean =>
		version > promotedVersion && version <= latestVersion;
	const drafts = await collect(client, list, latestVersion - promotedVersion, isDraft);
	return drafts.sort((a, b) => b.version - a.version);
}
