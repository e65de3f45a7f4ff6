import { listOperation } from '../../run/listOperation';
import type { Operation } from '../../run/operation';
import { heldTools } from './decision';
import { agentField, chosenAgent, versionList, type AgentVersion } from './routes';

const versions = listOperation<AgentVersion>({
	resource: 'agent',
	plural: 'agent versions',
	description: "List an Agent's versions, newest first",
	async read({ values, client }) {
		const agent = await chosenAgent(values, client);
		return {
			list: versionList(agent),
			async jsonOf(version) {
				const tools = (await heldTools(client, { ...agent, version })).map(({ name }) => name);
				const isPromoted = version.version === agent.promotedVersion;
				return { version: { ...version, tools }, isPromoted };
			},
		};
	},
});

export const getVersions: Operation = {
	...versions,
	entry: { ...versions.entry, name: 'Get Versions', value: 'getVersions' },
	fields: [agentField, ...versions.fields],
};
