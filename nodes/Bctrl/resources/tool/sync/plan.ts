import type { Client } from '../../../http/client';
import { sameJson } from '../../../json';
import { remembered } from '../../../memo';
import { quote } from '../../../parse/scalars';
import { listed, Problem } from '../../../problem';
import type { Item, Run } from '../../../run/operation';
import { readDefinitions, type DefinedTool } from '../definition/items';
import { isUnder } from '../definition/names';
import { withDefaults } from '../definition/settings';
import { toolReader } from '../reader';
import { isServed } from '../served';
import { isBuiltIn, type Tool } from '../types';
import { decide, type Decision, type Wanted } from '../writer';
import type { SyncSettings } from './fields';
import { assertNotInLoop, clashWithEarlierRun } from './wholeSet';

export interface PlannedTool {
	name: string;
	/** The items that define it. */
	items: number[];
	wanted: Wanted;
	decision: Decision;
}

export interface Plan {
	tools: PlannedTool[];
	deletions: Tool[];
	hasInvalidItems?: boolean;
	/** Fails the run in place of its deletions. */
	clash?: Problem;
}

/** Says what makes the Space match the items, and writes nothing. */
export async function planSync(run: Run, items: Item[], settings: SyncSettings): Promise<Plan> {
	const [{ client }] = items;
	const deletes = settings.maxDeletions !== undefined;
	if (deletes) assertNotInLoop(items[0]);
	const defined = await readDefinitions(run, items, settings.namespace);
	const byName = new Map<string, DefinedTool[]>();
	for (const each of defined) remembered(byName, each.definition.name, () => []).push(each);
	const disagreeing = new Set([...byName.values()].filter(disagree));

	const existing = await readExisting(client, defined, settings);
	const decided = await run.check(defined, async ({ tool, definition }) => {
		const twins = byName.get(definition.name) ?? [];
		if (disagreeing.has(twins)) throw definedTwice(twins);
		const wanted = { reference: tool, settings: definition, resetsRest: true };
		return { name: definition.name, twins, wanted, decision: await decide(client, wanted) };
	});
	const tools = decided
		.filter(({ index, twins }) => index === twins[0].index)
		.map(({ twins, ...planned }) => ({ ...planned, items: twins.map(({ index }) => index) }));

	// The tool of an invalid item would look as if it were missing from the input.
	if (decided.length < items.length) return { tools, deletions: [], hasInvalidItems: true };
	const clash = deletes && clashWithEarlierRun(items[0], new Set(byName.keys()), settings);
	if (clash) return { tools, deletions: [], clash };
	const deletions = existing.filter((tool) => isOwned(tool, settings) && !byName.has(tool.name));
	assertFewEnough(deletions, settings);
	return { tools, deletions };
}

/** All of the Space if tools may be deleted. Otherwise only the defined ones are read, when needed. */
async function readExisting(
	client: Client,
	defined: DefinedTool[],
	settings: SyncSettings,
): Promise<Tool[]> {
	const reader = toolReader(client);
	for (const { tool } of defined) reader.want(tool);
	const mayDelete = settings.maxDeletions !== undefined && defined.length > 0;
	return mayDelete ? await reader.all(settings.space) : [];
}

const disagree = ([first, ...others]: DefinedTool[]): boolean =>
	others.some(
		({ definition }) => !sameJson(withDefaults(definition), withDefaults(first.definition)),
	);

const definedTwice = (twins: DefinedTool[]): Problem =>
	new Problem(
		`${quote(twins[0].definition.name)} has different definitions, in items ${listed(twins.map(({ index }) => `${index}`))}`,
		'Keep one of them, or give each a name of its own',
	);

const isOwned = (tool: Tool, { namespace }: SyncSettings): boolean =>
	isUnder(namespace, tool.name) && !isBuiltIn(tool) && !isServed(tool);

function assertFewEnough(deletions: Tool[], { maxDeletions = 0 }: SyncSettings): void {
	if (deletions.length <= maxDeletions) return;
	throw new Problem(
		`The plan deletes ${deletions.length} tools, and 'Max Deletions' allows ${maxDeletions}, so nothing was written`,
		`It deletes ${listed(deletions.map(({ name }) => name))}. Check the input and 'Namespace', or raise 'Max Deletions'`,
	);
}
