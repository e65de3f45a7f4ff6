import type { Client } from '../../http/client';
import { groupBy } from '../../memo';
import { Problem } from '../../problem';
import type { Item, Run } from '../../run/operation';
import { spaceField, spaceRef } from '../space/locator';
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
	const read = await run.check(items, async (item) => {
		const { values, client } = item;
		const namespace = values.optional(namespaceField, namespaceName);
		const typed = { Space: values.optional(spaceField, spaceRef), Namespace: namespace };
		return { item, client, namespace, typed, space: await readToolSpace(values, client) };
	});
	const labels = ['Space', 'Namespace'] as const;
	const filled = labels.map((label) => read.find(({ typed }) => typed[label]));
	const placed = await run.check(read, (each) => {
		const at = labels.findIndex((label, at) => filled[at] && !each.typed[label]);
		if (at < 0) return each;
		throw new Problem(
			`'${labels[at]}' is empty, while item ${filled[at]?.index} has one`,
			'Fill it in, or give such items a Sync of their own',
		);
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
