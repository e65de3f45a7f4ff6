import { groupBy } from '../../memo';
import { Problem } from '../../problem';
import { assertNoDryRunBefore, dryRunBefore } from '../../run/dryRun';
import type { Item, Operation, Resource, Run } from '../../run/operation';
import { isTypedDefinition, readDefinitions, shapeOf } from '../tool/definition/form';
import { namespace as namespaceName } from '../tool/definition/settings';
import { readToolSpace } from '../tool/locator';
import { namespaceField, readSyncSettings, syncFields, syncOptions } from './form';
import type { RowSet } from './plan';
import { syncSets } from './syncSets';

const sync: Operation = {
	resource: 'tool',
	entry: {
		name: 'Sync',
		value: 'sync',
		action: 'Sync tools',
		description:
			'Make a Space match all input items, such as the rows of a sheet, with a plan first',
	},
	fields: syncFields,
	options: syncOptions,
	mayFollowDryRun: true,
	async plan(run) {
		const shaped = await run.check(run.items, (item) => ({ item, shape: shapeOf(item) }));
		const items = shaped.filter(({ shape }) => shape !== 'blank').map(({ item }) => item);
		if (items.length === 0) {
			throw new Problem(
				'The input holds no tool definitions, so nothing was written or deleted',
				'Check the node that reads them',
			);
		}
		const settings = readSyncSettings(items);
		// A real Sync may follow a dry run for tools, but not one for an Agent.
		const isForSync = dryRunBefore(run.context)?.plan.some(({ planId }) => planId);
		if (!settings.dryRun && !isForSync) assertNoDryRunBefore(run.context);
		return syncSets(run, await readSets(run, items), settings);
	},
};

async function readSets(run: Run, items: Item[]): Promise<RowSet[]> {
	let mayLackRow = false;
	const placed = await run.check(items, async (item) => {
		try {
			const { values, client } = item;
			const namespace = values.optional(namespaceField, namespaceName);
			return { item, client, namespace, space: await readToolSpace(values, client) };
		} catch (error) {
			// What BCTRL refuses concerns one account, and a list is a whole set.
			mayLackRow ||= !Problem.from(error).facts.httpStatus && shapeOf(item) === 'row';
			throw Problem.from(error);
		}
	});
	const keyOf = ({ client, space, namespace }: (typeof placed)[0]) =>
		`${client.account}/${space}/${namespace ?? ''}`;
	return groupBy(placed, keyOf).map((members) => {
		const [{ client, space, namespace }] = members;
		const own = members.map(({ item }) => item);
		assertEachDefinesItsOwn(own);
		return {
			client,
			space,
			namespace,
			mayLackRow,
			items: own.map(({ index }) => index),
			readRows: () => readDefinitions(run, own, { namespace }),
		};
	});
}

function assertEachDefinesItsOwn(items: Item[]): void {
	if (items.length === 1 || !isTypedDefinition(items[0].values)) return;
	throw new Problem(
		`The form defines one tool, but the input has ${items.length} items`,
		"To make a tool of each, set 'Define Tool Using' to JSON or Table Row, and 'Definition' to the expression {{ $json }}",
	);
}

export const syncResource: Resource = { operations: [sync] };
