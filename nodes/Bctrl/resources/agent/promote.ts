import { target } from '../../form/fields';
import { wholeNumber } from '../../parse/scalars';
import { listed, Problem } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { changeAgent } from './change';
import { heldTools } from './decision';
import { approveField, lacksApproval, needsApproval, readPromotionOptions } from './promotion';
import { agentField, chosenAgent, readVersion } from './routes';

const versionField = target('Version', 'version', {
	type: 'number',
	required: true,
	default: 0,
	description: 'Its number, from Get Versions',
});

export const promote: Operation = {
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
