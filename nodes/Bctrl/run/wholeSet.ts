// Whatever removes what its input lacks takes that input as the whole set. These checks catch a part.
import type {
	IExecuteFunctions,
	INodeParameters,
	INodeProperties,
	NodeTypeAndVersion,
} from 'n8n-workflow';
import { EXECUTE_WORKFLOW_TRIGGER_NODE_TYPE, isObjectEmpty } from 'n8n-workflow';

import { remembered } from '../memo';
import { isBlank, quote } from '../parse/scalars';
import { Problem, unlessThrown } from '../problem';
import { mapOf } from '../schema/keywords';
import { nodesBefore, nodesJustBefore, runsOf, type NodeRun } from './earlierNodes';
import { perExecution } from './execution';
import { pendingNodes, runStateOf } from './internals';
import type { Run } from './operation';
import type { Progress } from './progress';

export const WHOLE_SET_ADVICE =
	"Give this node all of them in one run: turn on 'Return All' where they are read, and join several sources with Merge.";

/** The names that n8n's nodes have for a limit on their output, and how to lift each. */
const LIMITS = {
	limit: "Turn on 'Return All' there, or raise 'Limit'",
	maxItems: "Remove that node, or raise its 'Max Items'",
	maxRowCount: "Remove its option 'Max Number of Rows to Load'",
};

/** What n8n's nodes read unless told otherwise. */
const USUAL_LIMIT = 50;

const onlyPart = (cause: string, fix: string): Problem =>
	new Problem(`${cause}, so the input may be only a part of the tools`, fix);

/**
 * Why the node's input may not be the whole set, if so. Comes before any write.
 * @param scope The fields that say which set it is. With an expression there, each run may have its own.
 */
export function partOfSet(run: Run, scope: INodeProperties[]): Problem | undefined {
	const { notes }: Progress<{ wasPart: boolean }> = run.record.of('wholeSet');
	const part = blankScope(run, scope) ?? causeOfPart(run, scope);
	if (part) notes.wasPart = true;
	return part ?? (notes.wasPart ? oldItems() : undefined);
}

/** A setting has been mended, but the node that has it has not run again. */
const oldItems = (): Problem =>
	onlyPart('A retry has the items of the first try', 'Start a new execution');

/** A blank cell would choose the default Space, or all that lies under the rest of a namespace. */
function blankScope({ items }: Run, scope: INodeProperties[]): Problem | undefined {
	const isCutShort = (value: unknown): boolean => isBlank(value) || /\.\s*$/.test(String(value));
	for (const field of scope.filter((each) => items[0].values.isDynamic(each))) {
		const item = items.find(({ values }) => unlessThrown(() => values.read(field, isCutShort)));
		if (!item) continue;
		return new Problem(
			`'${field.displayName}' is empty or ends with a dot for item ${item.index}, so other tools than its own would be removed`,
			'Fill in the cell that its expression reads',
		);
	}
	return undefined;
}

function causeOfPart(
	{ context, items: [{ values }] }: Run,
	scope: INodeProperties[],
): Problem | undefined {
	const node = context.getNode();
	if (node.executeOnce && (context.getExecuteData().data.main[0]?.length ?? 0) > 1) {
		return onlyPart(
			`${quote(node.name)} takes only its first item`,
			"In its settings, turn off 'Execute Once'",
		);
	}
	const expressions = scope
		.filter((field) => values.isDynamic(field))
		.map((field) => values.written(field));
	const earlier = nodesBefore(context)
		.filter(({ name }) => name !== node.name)
		.map((each) => ({ ...each, runs: runsOf(context, each.name) }));
	const runs = new Map(earlier.map(({ name, runs }) => [name, runs]));
	return (
		partInLoop(context, runs, expressions.join('')) ??
		(expressions.length === 0 ? otherRun(context, runs) : undefined) ??
		inSubWorkflow(earlier) ??
		[...earlier, ...readByName(context, earlier)]
			.filter(({ disabled }) => !disabled)
			.map(
				({ name, parameters, runs }) =>
					lostItems(context, name, runs) ?? reachedLimit(context, name, parameters, runs),
			)
			.find(Boolean)
	);
}

type EarlierNode = NodeTypeAndVersion & { runs: NodeRun[] };
type RunsByNode = Map<string, NodeRun[]>;

function partInLoop(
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
function otherRun(context: IExecuteFunctions, earlier: RunsByNode): Problem | undefined {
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

const mostItems = (runs: NodeRun[]): number => Math.max(0, ...runs.map(([items]) => items.length));

/** Another workflow's nodes cannot be seen, so only the number of items tells who has read them. */
function inSubWorkflow(earlier: EarlierNode[]): Problem | undefined {
	const called = earlier.find(
		({ parameters, runs }) => parameters?.workflowId && mostItems(runs) === USUAL_LIMIT,
	);
	if (called) {
		return onlyPart(
			`The sub-workflow of ${quote(called.name)} gave ${USUAL_LIMIT} items, which is n8n's usual limit`,
			"Turn on 'Return All' where it reads them. If that is on, read them in this workflow instead",
		);
	}
	const trigger = earlier.find(({ type }) => type === EXECUTE_WORKFLOW_TRIGGER_NODE_TYPE);
	const passed = trigger?.runs.flat(2) ?? [];
	const lists = passed.flatMap(({ json }) => Object.values(json).filter(Array.isArray));
	const given = Math.max(passed.length, lists.flat().length);
	const reads = ({ parameters, runs }: EarlierNode): boolean =>
		parameters?.returnAll !== undefined || mostItems(runs) > given;
	if (given === 0 || earlier.some(reads)) return undefined;
	return onlyPart(
		'The items come from another workflow, which may call this one for some at a time',
		'Read the tools in this workflow, or move this node to the one that reads them',
	);
}

/** The nodes on other branches whose items an expression or code takes with $('Name').all(). */
function readByName(context: IExecuteFunctions, earlier: EarlierNode[]): EarlierNode[] {
	const written = JSON.stringify([context.getNode(), ...earlier].map((each) => each.parameters));
	return earlier
		.filter(({ name }) => nodesJustBefore(context, name).length === 0)
		.flatMap(({ name }) => context.getChildNodes(name, { includeNodeParameters: true }))
		.filter(
			({ name }) =>
				written.includes(`$('${name}').all(`) || written.includes(`$(\\"${name}\\").all(`),
		)
		.map((each) => ({ ...each, runs: runsOf(context, each.name) }));
}

function lostItems(context: IExecuteFunctions, name: string, runs: NodeRun[]): Problem | undefined {
	if (runs.flat(2).some(({ json, error }) => error ?? json.error)) {
		return onlyPart(
			`${quote(name)} failed for an item`,
			"Mend that item, or set that node's 'On Error' to Stop Workflow to see why",
		);
	}
	// So does a node that finds nothing and must always give an item, and one that fails and passes a trigger's on.
	const isEmpty = ({ json, binary }: NodeRun[0][0]): boolean => isObjectEmpty(json) && !binary;
	const gaveEmptyItem = runs.some(([items]) => items.length === 1 && isEmpty(items[0]));
	const isTrigger = nodesJustBefore(context, name).length === 0;
	if (!gaveEmptyItem || isTrigger || !context.getInputData().some(isEmpty)) return undefined;
	return onlyPart(
		`${quote(name)} gave only an empty item`,
		"Check that node. If it is meant to be empty, turn off its 'Always Output Data'",
	);
}

function reachedLimit(
	context: IExecuteFunctions,
	name: string,
	parameters: INodeParameters = {},
	runs: NodeRun[],
): Problem | undefined {
	if (parameters.returnAll === true) {
		return context.getMode() === 'retry' && mostItems(runs) === USUAL_LIMIT
			? oldItems()
			: undefined;
	}
	const settings: Record<string, unknown> = { ...mapOf(parameters.options), ...parameters };
	for (const [key, fix] of Object.entries(LIMITS)) {
		const stored = settings[key];
		const limit = Number(
			typeof stored === 'string' && stored.startsWith('=')
				? unlessThrown(() => context.evaluateExpression(stored.slice(1), 0))
				: stored,
		);
		// A limit of one picks a single thing, such as a file or a row of settings, that the tools come from.
		if (!(limit > 0) || (limit === 1 && context.getInputData().length > 1)) continue;
		if (runs.some(([items]) => mostForOneInput(items, key === 'maxItems') >= limit)) {
			return onlyPart(`${quote(name)} has reached its limit of ${limit} items`, fix);
		}
	}
	return undefined;
}

/** A node that reads applies its limit once for each of its input items. */
function mostForOneInput(items: NodeRun[0], isForAll: boolean): number {
	const counts = new Map<string, number>();
	for (const { pairedItem } of items) {
		const input = isForAll ? '' : JSON.stringify(pairedItem);
		counts.set(input, (counts.get(input) ?? 0) + 1);
	}
	return [...counts.values()].reduce((most, count) => Math.max(most, count), 0);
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
