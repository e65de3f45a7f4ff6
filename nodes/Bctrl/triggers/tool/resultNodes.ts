import type { FunctionsBase, IDataObject, INode } from 'n8n-workflow';

import { setting } from '../../form/fields';
import type { Values } from '../../form/values';
import { text, type Parser } from '../../parse/scalars';
import { listed, Problem, quote } from '../../problem';
import { workflowOf } from '../../run/internals';
import { Canvas, targetsOf, type Output } from './canvas';

/** Where the result can come from. The canvas decides, so it is the same for every call. */
export interface ResultNodes {
	canvas: Canvas;
	/** By node, the outputs whose items count. */
	outputs: Map<string, Output[]>;
	/** False if they are the workflow's ends. */
	areNamed: boolean;
}

export const resultNodeField = setting('Result Node', 'resultNode', {
	noDataExpression: true,
	placeholder: 'e.g. Found, Not Found',
	description:
		'The nodes whose output is the result, with commas. Needed when a run can reach two ends.',
});

/**
 * Publishing skips a trigger whose settings are unchanged, unless it has a new webhook. A webhook
 * with this method exists only while 'Result Node' names a missing node, so that publishing fails.
 */
export const METHOD_IF_RESULT_NODE_IS_GONE = `={{ (() => {
	const isGone = (name) => {
		try { if (name) $(name).params; return false; } catch (error) { return true; }
	};
	const list = String($parameter.resultNode);
	return $workflow.active && isGone(list) && list.split(",").some((name) => isGone(name.trim())) ? "POST" : "";
})() }}`;

export function readResultNodes(context: FunctionsBase, values: Values): ResultNodes {
	const canvas = new Canvas(workflowOf(context), context.getNode().name);
	const names = values.optional(resultNodeField, activeNodes(context, canvas));
	if (names) return namedNodes(canvas, names);

	const ends = endsOf(canvas);
	const fork = canvas.names
		.flatMap((name) => forksAt(canvas, name))
		.find((ways) => ways.length > 1 && !meetAgain(canvas, ways, ends));
	if (fork) throw unclearResult(ends.filter((end) => canvas.leadsTo(fork, [end])));
	const outputs = new Map(ends.map((end) => [end, endOutputs(canvas, end)]));
	return { canvas, outputs, areNamed: false };
}

export const unclearResult = (ends: string[]): Problem =>
	new Problem(
		`The workflow ends at "${ends.join('" and "')}", and one run can reach more than one of them, so the result is not clear`,
		"In the trigger's 'Result Node', enter the node that gives the answer. If each side of an If has one, separate their names with commas",
	);

export function namedNodes(canvas: Canvas, names: string[]): ResultNodes {
	const outputs = new Map(names.map((name) => [name, namedOutputs(canvas, name, names)]));
	return { canvas, outputs, areNamed: true };
}

/** Its first output that leaves any loop. Items on their way to another of the names are not the result yet. */
function namedOutputs(canvas: Canvas, name: string, names: string[]): Output[] {
	const outputs = canvas.successOutputs(name);
	const leaving = outputs.filter(({ targets }) => !canvas.leadsTo(targets, [name]));
	// In a loop every node leads to every other, so the way stops where the next round begins.
	const isLater = (each: string) =>
		!canvas.leadsTo([each], [name]) || canvas.names.indexOf(each) > canvas.names.indexOf(name);
	const isForOther = ({ targets }: Output) =>
		[...canvas.from(targets, (each) => (isLater(each) ? canvas.outputs(each) : []))].some(
			(each) => names.includes(each) && isLater(each),
		);
	return (leaving.length > 0 ? leaving : outputs).slice(0, 1).filter((each) => !isForOther(each));
}

const activeNodes =
	(context: FunctionsBase, canvas: Canvas): Parser<string[]> =>
	(value) => {
		const later = context.getChildNodes(context.getNode().name).map(({ name }) => name);
		const usable = canvas.names.slice(1).filter((name) => canvas.successOutputs(name).length > 0);
		const names = later.includes(text(value)) ? [text(value)] : splitNames(text(value));
		const unknown = names.find((name) => !later.includes(name));
		const active = names.filter((name) => usable.includes(name));
		if (unknown === undefined && active.length > 0) return active;
		throw new Problem(
			`names ${quote(unknown ?? value)}, but no node after the trigger has that name, is active and has an output`,
			`Enter the node that gives the answer, out of ${listed(usable.toReversed().map(quote)) || 'those that you connect'}. In a list, a name cannot hold a comma`,
		);
	};

/** Without quotes, as messages show names in them and people paste them so. */
const splitNames = (list: string): string[] =>
	list
		.split(',')
		.map((part) => part.trim().replace(/^"|"$/g, ''))
		.filter(Boolean);

/** The nodes that send each item to just one output, with the option that makes them send it to several. */
const ROUTERS = new Map<string, string | undefined>([
	['n8n-nodes-base.if', undefined],
	['n8n-nodes-base.switch', 'allMatchingOutputs'],
	['n8n-nodes-base.evaluation', undefined],
	['@n8n/n8n-nodes-langchain.guardrails', undefined],
	['@n8n/n8n-nodes-langchain.sentimentAnalysis', undefined],
	['@n8n/n8n-nodes-langchain.textClassifier', 'multiClass'],
]);

function isRouter({ type, parameters }: INode): boolean {
	const option = ROUTERS.get(type);
	return ROUTERS.has(type) && !(option && (parameters.options as IDataObject)?.[option]);
}

/** A node's first output is an end if nothing follows the node, apart from a way back to it. */
function endOutputs(canvas: Canvas, name: string): Output[] {
	const [first, ...others] = canvas.successOutputs(name);
	const goesOn = ({ targets }: Output) => targets.length > 0 && !canvas.leadsTo(targets, [name]);
	return first?.targets.length === 0 && !others.some(goesOn) ? [first] : [];
}

/** What only an error output leads to is more likely an alert than an answer. */
function endsOf(canvas: Canvas): string[] {
	const withoutError = canvas.from(canvas.names.slice(0, 1), (name) => canvas.successOutputs(name));
	return canvas.names.filter(
		(name) => withoutError.has(name) && endOutputs(canvas, name).length > 0,
	);
}

/** The sets of nodes that one item goes to together. For an output that is an end, that is the node itself. */
function forksAt(canvas: Canvas, name: string): string[][] {
	const regular = canvas.successOutputs(name);
	const errors = canvas.outputs(name, 'error').map(({ targets }) => targets);
	if (isRouter(canvas.node(name))) return [...regular.map(({ targets }) => targets), ...errors];
	const itself = endOutputs(canvas, name).length > 0 ? [name] : [];
	return [[...itself, ...targetsOf(regular)], ...errors];
}

/** Whether some node lies on every path from these to an end. */
function meetAgain(canvas: Canvas, ways: string[], ends: string[]): boolean {
	return [...canvas.from(ways)].some((node) => {
		const stops = [node, ...ends];
		const around = canvas.from(ways, (name) => (stops.includes(name) ? [] : canvas.outputs(name)));
		return ends.every((end) => end === node || !around.has(end));
	});
}
