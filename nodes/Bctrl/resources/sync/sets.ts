import type { Client } from '../../http/client';
import { groupBy } from '../../memo';
import { Problem } from '../../problem';
import type { Item, Run } from '../../run/operation';
import { isTypedDefinition } from '../tool/definition/form';
import { namespace as namespaceName } from '../tool/definition/names';
import { readToolSpace } from '../tool/locator';
import { namespaceField } from './fields';

/** The items of one credential, Space and Namespace, which are all the tools that belong there. */
export interface ToolSet {
	client: Client;
	space?: string;
	namespace?: string;
	items: Item[];
}

/** The sets of each Space. */
export async function readSets(run: Run, items: Item[]): Promise<ToolSet[][]> {
	const placed = await run.check(items, async (item) => {
		const { values, client } = item;
		const namespace = values.optional(namespaceField, namespaceName);
		return { item, client, namespace, space: await readToolSpace(values, client) };
	});
	return groupBy(placed, ({ client, space }) => `${client.account}/${space}`).map((inSpace) =>
		groupBy(inSpace, ({ namespace }) => namespace).map((members) => {
			const [{ client, space, namespace }] = members;
			const set = { client, space, namespace, items: members.map(({ item }) => item) };
			assertEachDefinesItsOwn(set.items);
			return set;
		}),
	);
}

function assertEachDefinesItsOwn(items: Item[]): void {
	if (items.length === 1 || !isTypedDefinition(items[0].values)) return;
	throw new Problem(
		`The form defines one tool, but the input has ${items.length} items`,
		"To make a tool of each, set 'Define Tool Using' to JSON or Table Row, and 'Definition' to the expression {{ $json }}",
	);
}
