import { limitFields, readLimit } from '../../form/listFields';
import { collect } from '../../http/pager';
import { eachItem, type Operation } from '../../run/operation';
import { readSpace } from '../space/locator';
import { agentList, shownAgent } from './routes';

export const getAll: Operation = {
	resource: 'agent',
	entry: {
		name: 'Get Many',
		value: 'getAll',
		action: 'Get many agents',
		description: 'List the Agents of a Space, with their tools',
	},
	fields: limitFields,
	plan: eachItem(async ({ values }, { client, isForModel }) => {
		const limit = readLimit(values);
		const list = agentList(await readSpace(values, client));
		return {
			async run() {
				const agents = await collect(client, list, limit);
				return agents.map((agent) => ({ json: { agent: shownAgent(agent, isForModel) } }));
			},
		};
	}),
};
