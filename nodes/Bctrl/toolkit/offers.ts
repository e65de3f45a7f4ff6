import type { ISupplyDataFunctions, JsonObject } from 'n8n-workflow';

import { itemValues, type Values } from '../form/values';
import type { Client } from '../http/client';
import { requireDated } from '../http/connection';
import { collect } from '../http/pager';
import { hashOf } from '../json';
import { byKey } from '../memo';
import { Problem, quote } from '../problem';
import { locateBrowser } from '../resources/browser/locator';
import { readBrowser } from '../resources/browser/routes';
import { readSpace } from '../resources/space/locator';
import { isUnder } from '../resources/tool/definition/settings';
import { toolReader } from '../resources/tool/reader';
import { byName, isBuiltIn, isTestCopy, toolList, type Tool } from '../resources/tool/routes';
import { agentItemCount, assertAgentTellsItem } from '../run/aiAgent';
import { itemClients } from '../run/clients';
import { executionOf, type Caller } from '../run/execution';
import { runningNode } from '../run/internals';
import { argumentsSchema } from './arguments';
import { readSelection, readToolkitOptions } from './form';

/** A tool as a model is offered it. */
interface Offer {
	name: string;
	description: string;
	schema: JsonObject;
	tool: Tool;
	space?: string;
}

/** Checked once for each run of an agent, though it asks for each item and on every turn. */
export async function offersForAgent(context: ISupplyDataFunctions): Promise<Offer[]> {
	assertAgentTellsItem(context);
	const { $runIndex } = context.getWorkflowDataProxy(0);
	const run = [context.getNode().name, runningNode(context).node.name, $runIndex];
	// A mistake in the node is for the workflow's owner to see, and not for the model.
	return executionOf(context).once(run, async () => {
		const count = agentItemCount(context);
		const valuesOf = itemValues(context);
		const clientOf = await itemClients(context, count, valuesOf);
		const choices = new Set<string>();
		for (let index = 0; index < count; index++) {
			readToolkitOptions(valuesOf(index));
			choices.add(JSON.stringify([clientOf(index).account, readSelection(valuesOf(index))]));
		}
		if (choices.size > 1) {
			throw new Problem(
				'The items differ in their subaccount, Space or tools, and an agent offers all its items the tools of the first',
				'Give the agent one item at a time, with Loop Over Items',
			);
		}
		const [values, client] = [valuesOf(0), clientOf(0)];
		const { browser } = readToolkitOptions(values);
		if (browser) await readBrowser(client, await locateBrowser(browser, values, client));
		return readOffers({ context, client }, values);
	});
}

/** Read once for an execution, as an agent asks again on every turn. */
export async function readOffers({ context, client }: Caller, values: Values): Promise<Offer[]> {
	const selection = readSelection(values);
	return executionOf(context).once(['offers', client.account, selection], async () => {
		requireDated(client.version, 'tool calls');
		const space = await readSpace(values, client);
		const { refs, namespace } = selection;
		const tools = await (refs
			? readSelected(client, space, refs)
			: readCustom(client, space, namespace));
		const names = modelNames(tools.map(({ name }) => name));
		return tools.map((tool, at) => ({
			tool,
			space,
			name: names[at],
			schema: argumentsSchema(tool),
			description: tool.description || tool.name,
		}));
	});
}

async function readCustom(client: Client, space: string, namespace?: string): Promise<Tool[]> {
	const isIncluded = (tool: Tool) =>
		!isBuiltIn(tool) && !isTestCopy(tool) && isUnder(namespace, tool.name);
	const tools = await collect(client, toolList(client.version, space), Infinity, isIncluded);
	if (tools.length > 0) return tools.sort(byName);
	throw new Problem(
		`The Space has no custom tool${namespace ? ` in the namespace ${quote(namespace)}` : ''}`,
		"Check 'Space' and 'Namespace'. To offer built-in tools, set 'Tools to Include' to Selected",
	);
}

async function readSelected(client: Client, space: string, refs: string[]): Promise<Tool[]> {
	const reader = toolReader(client);
	const wanted = refs.map((ref) => reader.wantRef(space, ref));
	const tools = await Promise.all(wanted.map((tool) => reader.get(tool)));
	return [...new Map(tools.map((tool) => [tool.id, tool])).values()];
}

/** The longest name that model providers take. */
const LONGEST_NAME = 64;

const withoutDots = (name: string): string => name.replaceAll('.', '_');

/** The names that a model knows these tools by. None depends on the order of the tools. */
export function modelNames(toolNames: string[]): string[] {
	const namesakes = byKey(toolNames, withoutDots);
	return toolNames.map((toolName) => {
		const name = withoutDots(toolName);
		// Of "a.b" and "a_b", the second keeps its name.
		const isFree = name === toolName || namesakes.get(name)?.length === 1;
		if (isFree && name.length <= LONGEST_NAME) return name;
		const ending = `_${hashOf(toolName).slice(0, 8)}`;
		return name.slice(0, LONGEST_NAME - ending.length) + ending;
	});
}
