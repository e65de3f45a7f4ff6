import type { Client } from '../../../http/client';
import { quote } from '../../../parse/scalars';
import { Problem } from '../../../problem';
import { withoutConflicts } from '../../../run/conflicts';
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

/**
 * The valid definitions among these items. Two names that are fixed into one fail both.
 * @param inSync Only Sync has a namespace, and deletes.
 */
export async function readDefinitions(
	run: Run,
	items: Item[] = run.items,
	inSync?: { namespace?: string },
): Promise<DefinedTool[]> {
	const read = await run.check(items, async ({ values, client }) => {
		const typed = readDefinition(values, client.version);
		if (typed.isDeleted && !inSync) {
			throw new Problem(
				`The row of ${quote(typed.name)} says Delete, which only Sync does`,
				'Use Sync, or filter such rows out',
			);
		}
		const givenName = inNamespace(inSync?.namespace, typed.name);
		const definition = { ...typed, name: readName(values, givenName, inSync?.namespace) };
		return {
			client,
			definition,
			givenName,
			tool: await toolNamed(definition.name, values, client),
		};
	});
	return withoutConflicts(run, read, ({ client, tool, givenName }) => ({
		key: addressKey(client, tool),
		label: quote(tool.ref),
		cause: "is what 'Fix Names' makes of several names",
		values: givenName,
		hint: 'Rename one of those tools',
	}));
}
