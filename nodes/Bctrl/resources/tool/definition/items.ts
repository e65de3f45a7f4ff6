import type { Client } from '../../../http/client';
import { remembered } from '../../../memo';
import { quote } from '../../../parse/scalars';
import { Problem } from '../../../problem';
import type { Item, Run } from '../../../run/operation';
import { addressKey, type Reference } from '../../../run/reference';
import { toolNamed } from '../locator';
import { readDefinition } from './form';
import { inNamespace } from './names';
import { readName } from './options';
import type { Definition } from './settings';

export interface DefinedTool {
	index: number;
	client: Client;
	tool: Reference;
	definition: Definition;
}

/** The valid definitions among these items. Two names that are fixed into one fail both. */
export async function readDefinitions(
	run: Run,
	items: Item[] = run.items,
	namespace?: string,
): Promise<DefinedTool[]> {
	const givenNames = new Map<string, Set<string>>();
	const read = await run.check(items, async ({ values, client }) => {
		const typed = readDefinition(values, client.version);
		const givenName = inNamespace(namespace, typed.name);
		const definition = { ...typed, name: readName(values, givenName, namespace) };
		const tool = await toolNamed(definition.name, values, client);
		const spellings = remembered(givenNames, addressKey(client, tool), () => new Set<string>());
		return { client, tool, definition, spellings: spellings.add(givenName) };
	});
	return await run.check(read, ({ spellings, ...defined }) => {
		if (spellings.size === 1) return defined;
		const [first, second] = spellings;
		throw new Problem(
			`'Fix Names' makes ${quote(defined.definition.name)} of both ${quote(first)} and ${quote(second)}`,
			'Rename one of them',
		);
	});
}
