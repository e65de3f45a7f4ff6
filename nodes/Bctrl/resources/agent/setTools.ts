import type { INodeProperties } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { remembered } from '../../memo';
import { flag, quote } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Job, Operation } from '../../run/operation';
import { agentField, chosenAgent } from './locator';
import type { Agent } from './routes';
import { readToolChoice, toolChoiceFields } from './toolChoice';
import { decide, giveTools, type Wanted } from './versions';

const promoteField: INodeProperties = {
	displayName: 'Promote',
	name: 'promote',
	type: 'boolean',
	default: true,
	description:
		'Whether new tasks get the change at once. If not, it waits in BCTRL as a draft version.',
};

type Request = Wanted & { index: number; client: Client; agent: Agent };

export const setTools: Operation = {
	resource: 'agent',
	entry: {
		name: 'Set Tools',
		value: 'setTools',
		action: 'Set tools of agent',
		description: 'Give tools to an Agent or take them away, in one new version for all items',
	},
	fields: [agentField, ...toolChoiceFields, promoteField],
	async plan(run) {
		const { items } = run;
		const agentIds = new Map<number, string>();
		const chosen = await run.check(items, async (item) => {
			const agent = await chosenAgent(item.values, item.client);
			agentIds.set(item.index, agent.id);
			const promote = item.values.read(promoteField, flag);
			return { client: item.client, agent, promote, lookUp: readToolChoice(item, agent) };
		});
		const requests = await run.check(chosen, async ({ lookUp, ...rest }) => ({
			...rest,
			changes: await lookUp(),
		}));

		const valid = new Set(requests.map(({ index }) => index));
		const invalid = items.filter(({ index }) => !valid.has(index));
		const invalidByAgent = new Map(invalid.map(({ index }) => [agentIds.get(index), index]));
		const byAgent = new Map<string, Request[]>();
		for (const each of requests) remembered(byAgent, each.agent.id, () => []).push(each);
		// An item whose Agent is not known may have been meant for any.
		return [...byAgent].map(([id, group]) =>
			jobFor(group, invalidByAgent.get(id) ?? invalidByAgent.get(undefined)),
		);
	},
};

/** All items for one Agent make one job. */
function jobFor(group: Request[], invalidItem?: number): Job {
	const [{ client, agent, promote, index }] = group;
	const wanted = { promote, changes: group.flatMap(({ changes }) => changes) };
	return {
		client,
		items: group.map((each) => each.index),
		wants: [agent.id, wanted],
		async precheck({ isDone }) {
			const differing = group.find((each) => each.promote !== promote);
			if (differing) {
				throw new Problem(
					`'Promote' differs between items ${index} and ${differing.index}`,
					'All items for one Agent make one version, so give them the same value',
				);
			}
			if (invalidItem !== undefined && wanted.changes.some(({ action }) => action === 'replace')) {
				throw new Problem(
					`The tools of the Agent ${quote(agent.name)} were not replaced, as item ${invalidItem} failed`,
					"The Agent would lose that item's tools. Fix the item, and run this again",
				);
			}
			if (!isDone) await decide(client, agent, wanted);
		},
		run: async (progress) => ({ json: await giveTools(client, agent, wanted, progress) }),
	};
}
