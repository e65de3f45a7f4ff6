import { locator, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import type { Client } from '../../http/client';
import { nameOrId } from '../../parse/scalars';
import { locate, readSpace } from '../space/locator';
import { agentList, readAgent, type Agent } from './routes';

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
	return await client.once(readAgent, await locate(values, client, 'agt', ref));
}

export async function chosenAgent(values: Values, client: Client): Promise<Agent> {
	return await findAgent(values, client, values.read(agentField, agentRef));
}
