// The rest of the set may come, or have come, in another run of the node.
import type { IExecuteFunctions } from 'n8n-workflow';

import { remembered } from '../../memo';
import { quote } from '../../parse/scalars';
import { Problem } from '../../problem';
import { nodesJustBefore, type NodeRun } from '../earlierNodes';
import { perExecution } from '../execution';
import { pendingNodes, runStateOf } from '../internals';
import { onlyPart } from './refusals';

type RunsByNode = Map<string, NodeRun[]>;

export function partInLoop(
	context: IExecuteFunctions,
	earlier: RunsByNode,
	scope: string,
): Problem | undefined {
	const own = context.getNode().name;
	const later = context.getChildNodes(own).map(({ name }) => name);
	const loop = later.filter((name) => earlier.has(name));
	if (loop.length === 0 && !nodesJustBefore(context, own).includes(own)) return undefined;

	const feeders = (name: string): string[] =>
		nodesJustBefore(context, name).filter((each) => each !== own && !loop.includes(each));
	const entry = loop.find((name) => feeders(name).length > 0) ?? own;
	if (scope) {
		// Each round has a set of its own, unless two of the loop's items agree in what the scope names.
		const fields = [...scope.matchAll(/json(?:\.(\w+)|\[.(.+?).\])/g)].map(([, a, b]) => a ?? b);
		const items = feeders(entry).flatMap((name) => earlier.get(name)?.at(-1)?.flat() ?? []);
		const sets = items
			.filter(({ json }) => fields.length > 0 && fields.every((field) => field in json))
			.map(({ json }) => JSON.stringify(fields.map((field) => json[field])));
		if (new Set(sets).size === sets.length) return undefined;
	}
	return onlyPart(
		`The node is inside a loop, at ${quote(entry)}`,
		'Move it after the loop or remove the loop, so that it gets all items at once',
	);
}

/** The node is about to run again, or, after Execute step, has got only one of an earlier node's runs. */
export function otherRun(context: IExecuteFunctions, earlier: RunsByNode): Problem | undefined {
	const own = context.getNode().name;
	const isInLoop = (name: string): boolean =>
		context
			.getChildNodes(name)
			.some((child) => nodesJustBefore(context, name).includes(child.name));
	const other =
		pendingNodes(runStateOf(context)).find((name) => name === own || earlier.has(name)) ??
		[...earlier].find(([name, runs]) => runs.length > 1 && !isInLoop(name))?.[0];
	if (other === undefined) return undefined;
	return onlyPart(
		`Items reach this node in more than one run${other === own ? '' : `, through ${quote(other)}`}`,
		"Join the branches with Merge, each on an input of its own. After a loop, use its output 'done'",
	);
}

const namesSoFar = perExecution(() => new Map<string, Set<string>>());

/**
 * Notes the names that this run has for a set. Says so if it would remove one that an earlier run of the node had.
 * @param owns Whether this run removes such a name when it lacks it.
 */
export function clashWithEarlierRun(
	context: IExecuteFunctions,
	set: string,
	names: string[],
	owns: (name: string) => boolean = () => true,
): Problem | undefined {
	const earlier = remembered(
		namesSoFar(context),
		`${context.getNode().name}/${set}`,
		() => new Set<string>(),
	);
	const kept = new Set(names);
	const lost = [...earlier].find((name) => owns(name) && !kept.has(name));
	for (const name of names) earlier.add(name);
	if (!lost) return undefined;
	return new Problem(
		`The node has run before in this execution, with other tools such as ${quote(lost)}, so this run removes nothing`,
		'Each run takes its input as the whole set. Join the branches with Merge before this node',
	);
}
