// A Sync that deletes takes its input as the whole set. These checks catch a workflow that gives it a part.
import { remembered } from '../../../memo';
import { quote } from '../../../parse/scalars';
import { Problem } from '../../../problem';
import { perExecution } from '../../../run/execution';
import type { Item } from '../../../run/operation';
import { isUnder } from '../definition/names';
import { hasFixedScope, type SyncSettings } from './fields';

const LOOP_OVER_ITEMS = 'n8n-nodes-base.splitInBatches';

/** Comes before any write, as the first round would delete the tools of the later ones. */
export function assertNotInLoop({ context, values }: Item): void {
	if (!hasFixedScope(values)) return;
	const { name: own } = context.getNode();
	const later = new Set(context.getChildNodes(own).map(({ name }) => name));
	const loop = context
		.getParentNodes(own)
		.find(({ name, type }) => type === LOOP_OVER_ITEMS && later.has(name));
	if (!loop) return;
	throw new Problem(
		`The node is inside ${quote(loop.name)}, so each round would delete the tools of the others`,
		"Move it after the loop, where it gets all items at once, or turn off 'Delete Missing Tools'",
	);
}

/** By node, account and Space. */
const namesSoFar = perExecution(() => new Map<string, Set<string>>());

/** Notes this run's names, and gives a problem if it would delete one that an earlier run of the node had. */
export function clashWithEarlierRun(
	{ context, client }: Item,
	names: Set<string>,
	{ space, namespace }: SyncSettings,
): Problem | undefined {
	const key = `${context.getNode().name}/${client.account}/${space}`;
	const earlier = remembered(namesSoFar(context), key, () => new Set<string>());
	const lost = [...earlier].find((name) => isUnder(namespace, name) && !names.has(name));
	for (const name of names) earlier.add(name);
	if (!lost) return undefined;
	return new Problem(
		`The node has run before in this execution, with other tools such as ${quote(lost)}, so this run deletes nothing`,
		'Each run takes its input as the whole set. Join the branches with Merge before this node, or give each its own Namespace',
	);
}
