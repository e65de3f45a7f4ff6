import { limitFields, readLimit } from '../../form/listFields';
import { collect } from '../../http/pager';
import { eachItem, type Operation } from '../../run/operation';
import { readSpace } from '../space/locator';
import { agentList } from './routes';

export const getAll: Operation = {
	resource: 'agent',
	entry: {
		name: 'Get Many',
		value: 'getAll',
		action: 'Get many agents',
		description: 'List the Agents of a Space, with their tools',
	},
	fields: limitFields,
	plan: eachItem(async ({ values, client }) => {
		const limit = readLimit(values);
		const list = agentList(await readSpace(values, client));
		return {
			run: async () => (await collect(client, list, limit)).map((agent) => ({ json: { agent } })),
		};
	}),
};
