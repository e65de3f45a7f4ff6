import type { Client } from '../../http/client';
import { sameJson } from '../../json';
import { groupBy } from '../../memo';
import { quote } from '../../parse/scalars';
import { listed, Problem } from '../../problem';
import type { Run } from '../../run/operation';
import { clashWithEarlierRun } from '../../run/wholeSet/otherRuns';
import { agentsByTool, useOf, type Use } from '../deletion/toolsInUse';
import { readDefinitions, type DefinedTool } from '../tool/definition/items';
import { isUnder } from '../tool/definition/names';
import { withDefaults } from '../tool/definition/settings';
import { toolReader } from '../tool/reader';
import { isSyncable } from '../tool/served';
import type { Tool } from '../tool/types';
import { decide, type Decision, type Wanted } from '../tool/writer';
import type { SyncSettings } from './fields';
import type { ToolSet } from './sets';

export interface PlannedTool {
	name: string;
	/** The items that define it. */
	items: number[];
	wanted: Wanted;
	decision: Decision;
}

export interface Deletion extends Use {
	tool: Tool;
	/** The first item of the set that lacks it. */
	item: number;
}

/** What makes one Space match its sets. */
export interface SpacePlan {
	client: Client;
	space?: string;
	tools: PlannedTool[];
	deletions: Deletion[];
	/** Fails the run in place of these deletions. */
	clash?: Problem;
}

/**
 * Plans each Space, and writes nothing.
 * @param count How many items define a tool. With fewer in the plan, some are invalid.
 */
export async function planSync(
	run: Run,
	spaces: ToolSet[][],
	count: number,
	settings: SyncSettings,
): Promise<{ plans: SpacePlan[]; hasInvalidItems: boolean }> {
	const read = await Promise.all(spaces.map(async (sets) => await planWrites(run, sets, settings)));
	const planned = read.flatMap(({ tools }) => tools).flatMap(({ items }) => items);
	// The tool of an invalid item would look as if it were missing from the input.
	const hasInvalidItems = planned.length < count;
	const deletes = settings.maxDeletions !== undefined && !hasInvalidItems;

	const plans = read.map(async ({ tools, missing }, at): Promise<SpacePlan> => {
		const sets = spaces[at];
		const [{ client, space }] = sets;
		const plan = { client, space, tools, deletions: [] };
		if (!deletes) return plan;
		const names = tools.map(({ name }) => name);
		const owns = (name: string): boolean => ownsName(sets, name);
		const clash = clashWithEarlierRun(run.context, `${client.account}/${space}`, names, owns);
		if (clash) return { ...plan, clash };
		return { ...plan, deletions: await planDeletions(sets, missing, settings) };
	});
	return { plans: await Promise.all(plans), hasInvalidItems };
}

async function planWrites(
	run: Run,
	sets: ToolSet[],
	{ maxDeletions }: SyncSettings,
): Promise<{ tools: PlannedTool[]; missing: Tool[] }> {
	const [{ client, space }] = sets;
	const reading = Promise.all(
		sets.map(async ({ items, namespace }) => await readDefinitions(run, items, namespace)),
	).then((read) => {
		const defined = read.flat();
		const groups = groupBy(defined, ({ definition }) => definition.name);
		const twinsOf = new Map(groups.map((twins) => [twins[0].definition.name, twins]));
		const isMissing = (tool: Tool): boolean =>
			maxDeletions !== undefined &&
			!twinsOf.has(tool.name) &&
			ownsName(sets, tool.name) &&
			isSyncable(tool);
		return { defined, groups, twinsOf, isMissing };
	});
	// The list arrives while the rows are read. The Agents are asked for at the first tool to delete.
	const count = sets.flatMap(({ items }) => items).length;
	const listing = toolReader(client).all(space, count, (tools) => {
		void reading
			.then(async ({ isMissing }) => tools.some(isMissing) && (await agentsByTool(client, space)))
			.catch(() => undefined);
	});
	await Promise.allSettled([reading, listing]);
	const { defined, groups, twinsOf, isMissing } = await reading;
	const existing = await listing;

	const disagreeing = new Set(groups.filter(disagree));
	const decided = await run.check(defined, async ({ tool, definition }) => {
		const twins = twinsOf.get(definition.name) ?? [];
		if (disagreeing.has(twins)) throw definedTwice(twins);
		const wanted = { reference: tool, settings: definition, resetsRest: true };
		return { name: definition.name, twins, wanted, decision: await decide(client, wanted) };
	});
	const tools = decided
		.filter(({ index, twins }) => index === twins[0].index)
		.map(({ twins, ...planned }) => ({ ...planned, items: twins.map(({ index }) => index) }));
	return { tools, missing: existing.filter(isMissing) };
}

const ownsName = (sets: ToolSet[], name: string): boolean =>
	sets.some(({ namespace }) => isUnder(namespace, name));

const disagree = ([first, ...others]: DefinedTool[]): boolean =>
	others.some(
		({ definition }) => !sameJson(withDefaults(definition), withDefaults(first.definition)),
	);

const definedTwice = (twins: DefinedTool[]): Problem =>
	new Problem(
		`${quote(twins[0].definition.name)} has different definitions, in items ${listed(twins.map(({ index }) => `${index}`))}`,
		'Keep one of them, or give each a name of its own',
	);

async function planDeletions(
	sets: ToolSet[],
	missing: Tool[],
	settings: SyncSettings,
): Promise<Deletion[]> {
	const { maxDeletions = 0 } = settings;
	// Of "sales" and "sales.eu", the second owns its tools.
	const narrowestFirst = sets.toSorted(
		(a, b) => (b.namespace?.length ?? 0) - (a.namespace?.length ?? 0),
	);
	const ownerOf = ({ name }: Tool): ToolSet =>
		narrowestFirst.find(({ namespace }) => isUnder(namespace, name)) ?? sets[0];

	const deletions = groupBy(missing, ownerOf).flatMap((tools) => {
		const set = ownerOf(tools[0]);
		const excess = tools.length > maxDeletions ? tooMany(tools, maxDeletions) : undefined;
		return tools.map(async (tool): Promise<Deletion> => {
			const use = await useOf(set.client, tool, settings);
			return { ...use, refusal: excess ?? use.refusal, tool, item: set.items[0].index };
		});
	});
	return await Promise.all(deletions);
}

const tooMany = (tools: Tool[], most: number): Problem =>
	new Problem(
		`The plan deletes ${tools.length} tools, and 'Max Deletions' allows ${most}`,
		`It deletes ${listed(tools.map(({ name }) => name))}. Check the input and 'Namespace', or raise 'Max Deletions'`,
	);
