// An earlier node may have dropped the rest of the set.
import {
	EXECUTE_WORKFLOW_TRIGGER_NODE_TYPE,
	isObjectEmpty,
	type IExecuteFunctions,
	type INodeParameters,
	type NodeTypeAndVersion,
} from 'n8n-workflow';

import { objectOf } from '../../json';
import { quote } from '../../parse/scalars';
import { unlessThrown, type Problem } from '../../problem';
import { nodesJustBefore, runsOf, type NodeRun } from '../earlierNodes';
import { oldItems, onlyPart } from './refusals';

/** The names that n8n's nodes have for a limit on their output, and how to lift each. */
const LIMITS = {
	limit: "Turn on 'Return All' there, or raise 'Limit'",
	maxItems: "Remove that node, or raise its 'Max Items'",
	maxRowCount: "Remove its option 'Max Number of Rows to Load'",
};

/** What n8n's nodes read unless told otherwise. */
const USUAL_LIMIT = 50;

type EarlierNode = NodeTypeAndVersion & { runs: NodeRun[] };

export const droppedItems = (
	context: IExecuteFunctions,
	earlier: EarlierNode[],
	hasSeveralForOneSet: () => boolean,
): Problem | undefined =>
	inSubWorkflow(earlier) ??
	[...earlier, ...readByName(context, earlier)]
		.filter(({ disabled }) => !disabled)
		.map(
			({ name, parameters, runs }) =>
				lostItems(context, name, runs) ??
				reachedLimit(context, name, parameters, runs, hasSeveralForOneSet),
		)
		.find(Boolean);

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
	hasSeveralForOneSet: () => boolean,
): Problem | undefined {
	if (parameters.returnAll === true) {
		return context.getMode() === 'retry' && mostItems(runs) === USUAL_LIMIT
			? oldItems()
			: undefined;
	}
	const settings: Record<string, unknown> = { ...objectOf(parameters.options), ...parameters };
	for (const [key, fix] of Object.entries(LIMITS)) {
		const stored = settings[key];
		const limit = Number(
			typeof stored === 'string' && stored.startsWith('=')
				? unlessThrown(() => context.evaluateExpression(stored.slice(1), 0))
				: stored,
		);
		// A limit of one picks a single thing, such as a file or a row of settings, that the tools come from.
		if (!(limit > 0) || (limit === 1 && hasSeveralForOneSet())) continue;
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
