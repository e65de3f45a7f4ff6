import type { JsonObject } from 'n8n-workflow';

import { locator, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import type { Client } from '../../http/client';
import { collect, type List } from '../../http/pager';
import { objectWith } from '../../http/request';
import { isObject } from '../../json';
import { nameOrId } from '../../parse/scalars';
import { ifMissing, quote } from '../../problem';
import type { Catalog } from '../../run/byName';
import type { Reference } from '../../run/reference';
import { locate, readSpace } from '../space/locator';

export type AgentVersion = {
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

export const agentList = (space?: string): Catalog<Agent> => ({
	path: '/v1/agents',
	space,
	isEntry: isAgent,
	key: 'name',
	matches: ({ spaceId }) => spaceId === space,
});

export async function readAgent(client: Client, { space, ref, isName }: Reference): Promise<Agent> {
	return client
		.read({ path: agentPath(ref), space }, isAgent)
		.catch(
			ifMissing(
				`There is no Agent ${isName ? 'named' : 'with the ID'} ${quote(ref)} in the Space`,
				"Check the spelling in 'Agent', and that 'Space' is the right one",
			),
		);
}

/** Newest first. */
export const versionList = ({ id, spaceId: space }: Agent): List<AgentVersion> => ({
	path: `${agentPath(id)}/versions`,
	space,
	isEntry: isVersion,
});

export async function readVersion(
	client: Client,
	agent: Agent,
	number: number,
): Promise<AgentVersion> {
	if (number === agent.promotedVersion) return agent.version;
	const { path, space } = versionList(agent);
	return client
		.read({ path: `${path}/${number}`, space }, isVersion)
		.catch(
			ifMissing(
				`The Agent ${quote(agent.name)} has no version ${number}`,
				'Get Versions lists them',
			),
		);
}

/** The versions after the promoted one. */
export async function readDrafts(client: Client, agent: Agent): Promise<AgentVersion[]> {
	const { latestVersion, promotedVersion } = agent;
	const isDraft = ({ version }: AgentVersion) =>
		version > promotedVersion && version <= latestVersion;
	return collect(client, versionList(agent), latestVersion - promotedVersion, isDraft);
}

export const agentField = locator(
	{ displayName: 'Agent', name: 'agent', required: true },
	'searchAgents',
	{ id: 'e.g. agt_u3fQ…', name: 'e.g. Sales assistant' },
);

export const searchAgents = picker({
	list: async (values, client) => agentList(await readSpace(values, client)),
	row: ({ id, name }) => ({ name, value: id }),
});

export const agentRef = nameOrId(200);

/** The Agent of this name or ID in the form's Space, read once for all items. */
export async function findAgent(values: Values, client: Client, ref: string): Promise<Agent> {
	// No name has the form of an ID, so the locator's mode does not matter.
	return client.once(readAgent, await locate(values, client, 'agt', ref));
}

export async function chosenAgent(values: Values, client: Client): Promise<Agent> {
	return findAgent(values, client, values.read(agentField, agentRef));
}
