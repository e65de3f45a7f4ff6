import type { Client } from '../../http/client';
import { groupBy } from '../../memo';
import { quote } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Item, Job, Operation } from '../../run/operation';
import { partOfSet, WHOLE_SET_ADVICE } from '../../run/wholeSet';
import { clashWithEarlierRun } from '../../run/wholeSet/otherRuns';
import { spaceField } from '../space/locator';
import type { Wanted } from './decision';
import { agentField, chosenAgent } from './locator';
import { promoteField, promotionOptions, readPromotion } from './promotion';
import type { Agent } from './routes';
import { readToolChoice, toolChoiceFields, toolsField } from './toolChoice';
import { changeAgent, checkChange } from './change';

const SWITCHES = [promoteField, ...promotionOptions];

type Request = Wanted & { index: number; item: Item; client: Client; agent: Agent };

export const setTools: Operation = {
	resource: 'agent',
	entry: {
		name: 'Set Tools',
		value: 'setTools',
		action: 'Set tools of agent',
		description: 'Give tools to an Agent or take them away, in one new version for all items',
	},
	fields: [agentField, ...toolChoiceFields, promoteField],
	options: promotionOptions,
	hints: [
		{
			when: '$parameter.toolAction === "replace"',
			message: `The Agent loses every tool that the input lacks. ${WHOLE_SET_ADVICE}`,
		},
	],
	async plan(run) {
		const agentIds = new Map<number, string>();
		const chosen = await run.check(run.items, async (item) => {
			const { values, client } = item;
			const agent = await chosenAgent(values, client);
			agentIds.set(item.index, agent.id);
			return { item, client, agent, lookUp: readToolChoice(item, agent), ...readPromotion(item) };
		});
		const requests = await run.check(chosen, async ({ lookUp, ...rest }) => ({
			...rest,
			changes: await lookUp(),
		}));

		// A typed list is the same whatever the input.
		const [first] = run.items;
		const takesInputAsSet = first.values.isDynamic(toolsField) && requests.some(replaces);
		const part = takesInputAsSet ? partOfSet(run, [agentField, spaceField]) : undefined;
		const valid = new Set(requests.map(({ index }) => index));
		const invalid = run.items.filter(({ index }) => !valid.has(index));
		const invalidByAgent = new Map(invalid.map(({ index }) => [agentIds.get(index), index]));
		return groupBy(requests, ({ agent }) => agent.id).map((group) => {
			const { id } = group[0].agent;
			// An item whose Agent is not known may have been meant for any.
			const invalidItem = invalidByAgent.get(id) ?? invalidByAgent.get(undefined);
			return jobFor(group, invalidItem === undefined ? part : itemFailed(invalidItem));
		});
	},
};

const replaces = ({ changes }: Wanted): boolean =>
	changes.some(({ action }) => action === 'replace');

const itemFailed = (index: number): Problem =>
	new Problem(
		`Item ${index} failed, and the Agent would lose its tools`,
		'Fix that item, and run this again',
	);

/**
 * All items for one Agent make one job.
 * @param part Why they may not be all of its tools.
 */
function jobFor(group: Request[], part?: Problem): Job {
	const [first] = group;
	const { item, client, agent, promote, approve, replaceDraft } = first;
	const changes = group.flatMap((each) => each.changes);
	const wanted = { changes, promote, approve, replaceDraft };
	return {
		client,
		items: group.map(({ index }) => index),
		sends: [agent.id, changes, promote],
		async precheck({ isDone }) {
			for (const { name, displayName } of SWITCHES) {
				const key = name as keyof Wanted;
				const differing = group.find((each) => each[key] !== first[key]);
				if (!differing) continue;
				throw new Problem(
					`'${displayName}' differs between items ${first.index} and ${differing.index}`,
					'All items for one Agent make one version, so give them the same value',
				);
			}
			const names = changes.filter(({ action }) => action !== 'remove').map(({ name }) => name);
			const refusal =
				replaces(wanted) && (part ?? clashWithEarlierRun(item.context, agent.id, names));
			if (refusal)
				throw refusal.with(`The tools of the Agent ${quote(agent.name)} were not replaced`);
			if (!isDone) await checkChange(client, agent, wanted);
		},
		run: async (progress) => ({ json: await changeAgent(client, agent, wanted, progress) }),
	};
}
