import type { JsonObject } from 'n8n-workflow';

import type { Values } from '../form/values';
import type { Client } from '../http/client';
import { requireDated } from '../http/connection';
import { collect } from '../http/pager';
import { remembered } from '../memo';
import { quote } from '../parse/scalars';
import { Problem } from '../problem';
import { readSpace } from '../resources/space/locator';
import { isUnder } from '../resources/tool/definition/names';
import { toolReader } from '../resources/tool/reader';
import { toolList } from '../resources/tool/routes';
import { isTestCopy } from '../resources/tool/served';
import { isBuiltIn, type Tool } from '../resources/tool/types';
import { perExecution } from '../run/execution';
import { isIdOf } from '../run/reference';
import type { Connected } from '../run/started';
import { argumentsSchema } from './arguments';
import { readSelection, type Selection } from './form';
import { modelNames } from './names';

/** A tool as a model is offered it. */
export interface Offer {
	name: string;
	description: string;
	schema: JsonObject;
	tool: Tool;
	space?: string;
}

const known = perExecution(() => new Map<string, Promise<Offer[]>>());

/** Read once in an execution, though an agent asks again on every turn. */
export async function readOffers({ context, client }: Connected, values: Values): Promise<Offer[]> {
	const selection = readSelection(values);
	const key = JSON.stringify([context.getNode().name, client.account, selection]);
	return await remembered(known(context), key, async () => {
		requireDated(client.version, 'tool calls');
		const space = await readSpace(values, client);
		return toOffers(await readTools(client, space, selection), space);
	}).catch((error: unknown) => {
		known(context).delete(key);
		throw error;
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
