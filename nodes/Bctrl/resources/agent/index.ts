import { target } from '../../form/fields';
import { wholeNumber } from '../../parse/scalars';
import { listed, Problem } from '../../problem';
import { deleteOperation } from '../../run/deleteOperation';
import { listOperation } from '../../run/listOperation';
import { eachItem, type Operation, type Resource } from '../../run/operation';
import { readSpace } from '../space/locator';
import { changeAgent, heldTools, lacksApproval, needsApproval } from './change';
import { approveField, readPromotionOptions } from './promotion';
import {
	agentField,
	agentList,
	agentRef,
	chosenAgent,
	readVersion,
	searchAgents,
	versionList,
	type AgentVersion,
} from './routes';
import { setTools } from './setTools';
import { searchModels, upsert } from './upsert';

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

const getVersions: Operation = {
	...versions,
	entry: { ...versions.entry, name: 'Get Versions', value: 'getVersions' },
	fields: [agentField, ...versions.fields],
};

const versionField = target('Version', 'version', {
	type: 'number',
	required: true,
	default: 0,
	description: 'Its number, from Get Versions',
});

const promote: Operation = {
	resource: 'agent',
	entry: {
		name: 'Promote',
		value: 'promote',
		action: 'Promote agent version',
		description: 'Make a draft live, or roll back to an earlier version',
	},
	fields: [agentField, versionField],
	options: [approveField],
	plan: eachItem(async (item) => {
		const { values, client } = item;
		const number = values.read(versionField, wholeNumber(1));
		const agent = await chosenAgent(values, client);
		const version = await readVersion(client, agent, number);
		const wanted = { ...readPromotionOptions(item), promote: true, changes: [], version };
		const gone = (await heldTools(client, { ...agent, version })).filter(
			({ action }) => action === 'remove',
		);
		if (gone.length > 0) {
			throw new Problem(
				`Version ${number} lists tools that are gone: ${listed(gone.map(({ id }) => id))}`,
				'Choose another version, or make a new one with Set Tools',
			);
		}
		if (number !== agent.promotedVersion && lacksApproval(agent, wanted))
			throw needsApproval(agent);
		return {
			changes: agent.id,
			sends: [agent.id, number],
			run: async (progress) => ({ json: await changeAgent(client, agent, wanted, progress) }),
		};
	}),
};

const getAll = listOperation({
	resource: 'agent',
	plural: 'agents',
	description: 'List the Agents of a Space, with their tools',
	read: async ({ values, client }) => ({ list: agentList(await readSpace(values, client)) }),
});

const remove = deleteOperation({
	resource: 'agent',
	description: 'Delete an Agent for good. Its tasks and tools stay.',
	fields: [agentField],
	read: async ({ values, client }) => ({
		ref: values.read(agentField, agentRef),
		place: agentList(await readSpace(values, client)),
	}),
});

export const agentResource: Resource = {
	entry: { name: 'Agent', value: 'agent', defaultOperation: 'setTools' },
	operations: [getAll, getVersions, promote, remove, setTools, upsert],
	methods: { listSearch: { searchAgents, searchModels } },
};
