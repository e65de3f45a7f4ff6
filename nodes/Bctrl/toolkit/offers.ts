import type { ISupplyDataFunctions, JsonObject } from 'n8n-workflow';

import { itemValues, type Values } from '../form/values';
import type { Client } from '../http/client';
import { requireDated } from '../http/connection';
import { collect } from '../http/pager';
import { hashOf } from '../json';
import { oncePerObject, remembered } from '../memo';
import { quote } from '../parse/scalars';
import { adding, Problem } from '../problem';
import { locateBrowser } from '../resources/browser/locator';
import { readBrowser } from '../resources/browser/routes';
import { readSpace } from '../resources/space/locator';
import { isUnder } from '../resources/tool/definition/settings';
import { toolReader } from '../resources/tool/reader';
import { isBuiltIn, isTestCopy, toolList, type Tool } from '../resources/tool/routes';
import { agentItemCount, assertAgentTellsItem } from '../run/aiAgent';
import { itemClients } from '../run/clients';
import { executionOf, type Caller, type RunContext } from '../run/execution';
import { runningNode } from '../run/internals';
import { inOrder } from '../run/order';
import { isIdOf } from '../run/reference';
import { argumentsSchema } from './arguments';
import { readSelection, readToolkitOptions, type Selection } from './form';

/** A tool as a model is offered it. */
interface Offer {
	name: string;
	description: string;
	schema: JsonObject;
	tool: Tool;
	space?: string;
}

const ITEMS_AT_ONCE = 16;

/** Keeps offers for the rest of the execution, unless reading them fails. */
async function kept(
	context: RunContext,
	key: unknown[],
	read: () => Promise<Offer[]>,
): Promise<Offer[]> {
	const { toolkitOffers } = executionOf(context);
	const text = JSON.stringify([context.getNode().name, ...key]);
	return (await remembered(toolkitOffers, text, read).catch((error: unknown) => {
		toolkitOffers.delete(text);
		throw error;
	})) as Offer[];
}

/** Checked once for each run of an agent, though it asks for each item and on every turn. */
export async function offersForAgent(context: ISupplyDataFunctions): Promise<Offer[]> {
	assertAgentTellsItem(context);
	const run = [runningNode(context).node.name, context.getWorkflowDataProxy(0).$runIndex];
	return await kept(context, run, async () => await checkAllItems(context));
}

/** A mistake in the node, for any item, is for the workflow's owner to see, and not for the model. */
async function checkAllItems(context: ISupplyDataFunctions): Promise<Offer[]> {
	const count = agentItemCount(context);
	const valuesOf = itemValues(context);
	const clientOf = await itemClients(context, count, valuesOf);
	const offers: Offer[][] = [];

	async function check(index: number): Promise<void> {
		const [values, client] = [valuesOf(index), clientOf(index)];
		const { browser } = readToolkitOptions(values);
		offers[index] = await readOffers({ context, client }, values);
		if (browser) await client.once(readBrowser, await locateBrowser(browser, values, client));
	}
	await inOrder([...Array(count).keys()], ITEMS_AT_ONCE, async (index) => {
		await check(index).catch(adding(count > 1 && `This is for item ${index}`));
	});

	const asModelSees = oncePerObject((each: Offer[]) =>
		hashOf(each.map(({ name, description, schema }) => [name, description, schema])),
	);
	const odd = offers.findIndex(
		(each) => each !== offers[0] && asModelSees(each) !== asModelSees(offers[0]),
	);
	if (odd < 0) return offers[0];
	throw new Problem(
		`Item ${odd} has other tools than item 0, and an agent offers all its items the tools of the first`,
		'Give the agent one item at a time, with Loop Over Items',
	);
}

export async function readOffers({ context, client }: Caller, values: Values): Promise<Offer[]> {
	const selection = readSelection(values);
	return await kept(context, [client.account, selection], async () => {
		requireDated(client.version, 'tool calls');
		const space = await readSpace(values, client);
		return toOffers(await readTools(client, space, selection), space);
	});
}

async function readTools(
	client: Client,
	space: string | undefined,
	{ refs, namespace }: Selection,
): Promise<Tool[]> {
	if (refs) return await readSelected(client, space, refs);
	const isIncluded = (tool: Tool): boolean =>
		!isBuiltIn(tool) && !isTestCopy(tool) && isUnder(namespace, tool.name);
	const tools = await collect(client, toolList(client.version, space), Infinity, isIncluded);
	if (tools.length > 0) return tools.sort((a, b) => (a.name < b.name ? -1 : 1));
	throw new Problem(
		`The Space has no custom tool${namespace ? ` in the namespace ${quote(namespace)}` : ''}`,
		"Check 'Space' and 'Namespace'. To offer built-in tools, set 'Tools to Include' to Selected",
	);
}

async function readSelected(
	client: Client,
	space: string | undefined,
	refs: string[],
): Promise<Tool[]> {
	const reader = toolReader(client);
	const wanted = refs.map((ref) => ({ space, ref, isName: !isIdOf('tool', ref) }));
	for (const tool of wanted) reader.want(tool);
	const found = await Promise.all(wanted.map(async (tool) => await reader.findAny(tool)));
	const tools = found.map((tool, at) => {
		if (tool) return tool;
		throw new Problem(
			`'Tool Names or IDs' holds ${quote(refs[at])}, and the Space has no such tool`,
			"Remove it, or check its spelling and 'Space'",
		);
	});
	return [...new Map(tools.map((tool) => [tool.id, tool])).values()];
}

function toOffers(tools: Tool[], space?: string): Offer[] {
	const names = modelNames(tools.map(({ name }) => name));
	return tools.map((tool, at) => ({
		name: names[at],
		description: tool.description || tool.name,
		schema: argumentsSchema(tool),
		tool,
		space,
	}));
}

/** The longest name that model providers take. */
const LONGEST_NAME = 64;

const withoutDots = (name: string): string => name.replaceAll('.', '_');

/** The names that a model knows these tools by. None depends on the order of the tools. */
export function modelNames(toolNames: string[]): string[] {
	const counts = new Map<string, number>();
	for (const name of toolNames.map(withoutDots)) counts.set(name, (counts.get(name) ?? 0) + 1);

	return toolNames.map((toolName) => {
		const name = withoutDots(toolName);
		// Of "a.b" and "a_b", the second keeps its name.
		const isFree = name === toolName || counts.get(name) === 1;
		if (isFree && name.length <= LONGEST_NAME) return name;
		const ending = `_${hashOf(toolName).slice(0, 8)}`;
		return name.slice(0, LONGEST_NAME - ending.length) + ending;
	});
}
