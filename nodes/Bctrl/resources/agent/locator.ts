import type { INodeProperties } from 'n8n-workflow';

import { fromList, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import { perClient, type Client } from '../../http/client';
import { remembered } from '../../memo';
import { nameOrId } from '../../parse/scalars';
import type { Kind } from '../../run/reference';
import { locate, readSpace } from '../space/locator';
import { agentList, readAgent, type Agent } from './routes';

export const agentKind: Kind = { idPrefix: 'agt' };

export const agentField: INodeProperties = {
	displayName: 'Agent',
	name: 'agent',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	required: true,
	modes: [
		fromList('searchAgents'),
		{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. agt_u3fQ…' },
		{ displayName: 'By Name', name: 'name', type: 'string', placeholder: 'e.g. Sales assistant' },
	],
};

export const searchAgents = picker({
	list: async (values, client) => agentList(await readSpace(values, client)),
	row: ({ id, name }) => ({ name, value: id }),
});

export const agentRef = nameOrId(200);

const agentsRead = perClient(() => new Map<string, Promise<Agent>>());

/** The Agent of this name or ID in the form's Space, read once for all items. */
export async function findAgent(values: Values, client: Client, ref: string): Promise<Agent> {
	// No name has the form of an ID, so the locator's mode does not matter.
	const agent = await locate(values, client, agentKind, ref);
	const read = async (): Promise<Agent> => await readAgent(client, agent);
	return await remembered(agentsRead(client), `${agent.space}/${ref}`, read);
}

export async function chosenAgent(values: Values, client: Client): Promise<Agent> {
	return await findAgent(values, client, values.read(agentField, agentRef));
}
