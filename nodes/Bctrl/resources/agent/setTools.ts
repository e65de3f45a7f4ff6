import type { IDataObject, IExecuteFunctions } from 'n8n-workflow';

import { setting } from '../../form/fields';
import type { Field } from '../../form/values';
import { groupBy } from '../../memo';
import { empty, identifier, oneOf, setOf, wholeNumber } from '../../parse/scalars';
import { listed, Problem, quote } from '../../problem';
import { withoutConflicts } from '../../run/conflicts';
import { dryRunBefore } from '../../run/dryRun';
import type { Item, Job, Operation } from '../../run/operation';
import type { Progress } from '../../run/progress';
import type { Reference } from '../../run/reference';
import { removedSoFar } from '../../run/removals';
import { someToolsField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import { changeAgent, checkChange } from './change';
import { MAX_TOOLS, TOOL_ACTIONS, type Change, type ToolChange, type Wanted } from './decision';
import {
	dryRunField,
	promoteField,
	promotionOptions,
	readPromotion,
	type Promotion,
} from './promotion';
import { agentField, chosenAgent, type Agent } from './routes';

const actionField = setting('Action', 'toolAction', {
	type: 'options',
	default: 'add',
	options: [
		{ name: 'Add', value: 'add', description: 'Give the Agent these tools, and keep its others' },
		{ name: 'Remove', value: 'remove', description: 'Take these tools from the Agent' },
		{
			name: 'Replace All',
			value: 'replace',
			description: 'Leave the Agent with the tools of all input items, and no others',
		},
	],
});

const maxRemovalsField = setting('Max Removals', 'maxRemovals', {
	type: 'number',
	typeOptions: { minValue: 0 },
	default: 0,
	displayOptions: { show: { toolAction: ['replace'] } },
	description:
		'How many tools an execution may take from an Agent because an expression does not give them',
});

const toolsField: Field = {
	...someToolsField,
	hint: 'To take the tools of a Sync, use the expression {{ $json.name }}',
};

interface Request {
	index: number;
	item: Item;
	agent: Agent;
	changes: ToolChange[];
	/** All items for one Agent make one version, so they must agree on these. */
	settings: Promotion & { maxRemovals: number };
}

export const setTools: Operation = {
	resource: 'agent',
	entry: {
		name: 'Set Tools',
		value: 'setTools',
		action: 'Set tools of agent',
		description: 'Give tools to an Agent or take them away, in one new version for all items',
	},
	fields: [agentField, actionField, maxRemovalsField, toolsField, promoteField],
	options: [dryRunField, ...promotionOptions],
	mayFollowDryRun: true,
	async plan(run) {
		const dryRun = dryRunBefore(run.context);
		const planned = new Set(dryRun?.plan.map(({ spaceId, name }) => `${spaceId}/${name}`));
		const agentIds = new Map<number, string>();
		let itemWithoutAgent: number | undefined;
		const chosen = await run.check(run.items, async (item) => {
			const agent = await chosenAgent(item.values, item.client).catch((error: unknown) => {
				// Unless BCTRL has refused it, the item may have been meant for any Agent.
				if (!Problem.from(error).facts.httpStatus) itemWithoutAgent ??= item.index;
				throw Problem.from(error);
			});
			agentIds.set(item.index, agent.id);
			return { item, agent, ...readChoice(item, agent) };
		});
		// The tools are looked up only now, so that all items can share reads.
		const found = await run.check(chosen, async ({ action, tools, ...request }) => {
			const changes = tools.map((tool) => findChange(request.item, action, tool, planned));
			return { ...request, changes: await Promise.all(changes) };
		});
		const requests = withoutConflicts(run, found, ({ agent, settings }) => ({
			key: agent.id,
			label: `The Agent ${quote(agent.name)}`,
			cause: "has different values for 'Promote', 'Max Removals' or an option",
			values: settings,
			hint: 'All items for one Agent make one version, so give them the same values',
		}));

		const failed = [...agentIds].filter(([index]) => run.hasFailed(index));
		const failedItems = new Map(failed.map(([index, id]) => [id, index]));
		return groupBy(requests, ({ agent }) => agent.id).map((group) =>
			jobFor(group, dryRun !== undefined, failedItems.get(group[0].agent.id) ?? itemWithoutAgent),
		);
	},
};

function readChoice(item: Item, agent: Agent) {
	const { values, client } = item;
	const action = values.read(actionField, oneOf(TOOL_ACTIONS));
	const refs = values.read(toolsField, (value) => {
		const given = value === '' || value === null ? [] : setOf(identifier)(value);
		if (given.length === 0 && (action === 'replace' || !values.isDynamic(toolsField)))
			throw empty();
		// Each tool may be there by name and by ID.
		if (given.length <= 2 * MAX_TOOLS) return given;
		throw new Problem(`holds ${given.length} tools`, `An Agent can have at most ${MAX_TOOLS}`);
	});
	for (const ref of agent.version.tools) toolReader(client).wantRef(agent.spaceId, ref);
	const maxRemovals = values.optional(maxRemovalsField, wholeNumber(0)) ?? 0;
	return {
		action,
		tools: refs.map((ref) => toolReader(client).wantRef(agent.spaceId, ref)),
		settings: { ...readPromotion(item), maxRemovals },
	};
}

/** @param planned The tools of a dry run before this node, which need not exist yet. */
async function findChange(
	{ client, json }: Item,
	action: ToolChange['action'],
	tool: Reference,
	planned: Set<string>,
): Promise<ToolChange> {
	const { space, ref, isName } = tool;
	if (isDeletionOf(ref, json)) {
		return { action: 'remove', id: String(json.id ?? ref), name: String(json.name) };
	}
	const found = await toolReader(client).findAny(tool);
	if (found) return { action, id: found.id, name: found.name };
	// An Agent may go on listing a tool that was deleted.
	const needsNoTool = (action === 'remove' && !isName) || planned.has(`${space}/${ref}`);
	if (needsNoTool) return { action, id: ref, name: ref };
	throw new Problem(
		`'${toolsField.displayName}' holds ${quote(ref)}, and the Agent's Space has no such tool`,
		'Check its spelling. If a workflow serves it, publish that one first',
	);
}

/** A tool that Sync reports as deleted, now or earlier, can only be taken away. */
const isDeletionOf = (ref: string, { planId, action, id, name }: IDataObject) =>
	planId !== undefined &&
	[id, name].includes(ref) &&
	(action === 'deleted' || (action === 'unchanged' && id === null));

/** @param failedItem One that was, or may have been, meant for this Agent too. */
function jobFor(group: Request[], followsDryRun: boolean, failedItem?: number): Job {
	const [{ item, agent, settings }] = group;
	const { client, context, values } = item;
	const wanted: Wanted = { ...settings, changes: group.flatMap(({ changes }) => changes) };
	wanted.dryRun ||= followsDryRun;

	async function check({ notes }: Progress<{ mayDrop: string[] }>): Promise<void> {
		const isLimited = values.isDynamic(toolsField);
		// A retry of an execution that never got here may hold items that are out of date.
		if (isLimited) wanted.mayDrop = notes.mayDrop ?? (client.isRetry ? [] : undefined);
		const decision = await checkChange(client, agent, wanted);
		if (failedItem !== undefined && decision.dropped.length > 0) {
			throw new Problem(
				`Item ${failedItem} failed, and the Agent ${quote(agent.name)} would lose its tools`,
				'Fix that item, and run this again',
			);
		}
		if (!isLimited) return;
		wanted.mayDrop = notes.mayDrop ??= decision.dropped.map(({ id }) => id);
		countRemovals(context, decision, settings.maxRemovals);
	}

	return {
		client,
		items: group.map(({ index }) => index),
		sends: [agent.id, wanted.changes, wanted.promote],
		async precheck(progress) {
			if (wanted.dryRun) wanted.refusal = await check(progress).catch(Problem.from);
			else if (!progress.isDone) await check(progress);
		},
		run: async (progress) => ({ json: await changeAgent(client, agent, wanted, progress) }),
	};
}

function countRemovals(context: IExecuteFunctions, { agent, dropped }: Change, most: number): void {
	if (dropped.length === 0) return;
	const removed = removedSoFar(context);
	const all = new Set([...(removed[agent.id] ?? []), ...dropped.map(({ id }) => id)]);
	if (all.size > most) {
		throw new Problem(
			`The Agent ${quote(agent.name)} would lose ${listed(dropped.map(({ name }) => name))}. That makes ${all.size} in this execution, and '${maxRemovalsField.displayName}' allows ${most}`,
			`If the input lacks them by mistake, mend it, or set 'Action' to Add. To take a tool away, name it under the action Remove. To let tools go unnamed, raise '${maxRemovalsField.displayName}'`,
		);
	}
	removed[agent.id] = [...all];
}
