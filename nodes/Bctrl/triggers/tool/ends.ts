import type { IDataObject, INode } from 'n8n-workflow';

import { targetsOf, type Canvas, type Output } from './canvas';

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
export function endOutputs(canvas: Canvas, name: string): Output[] {
	const [first, ...others] = canvas.successOutputs(name);
	const goesOn = ({ targets }: Output): boolean =>
		targets.length > 0 && !canvas.leadsTo(targets, [name]);
	return first?.targets.length === 0 && !others.some(goesOn) ? [first] : [];
}

/** What only an error output leads to is more likely an alert than an answer. */
export function endsOf(canvas: Canvas): string[] {
	const withoutError = canvas.from(canvas.names.slice(0, 1), (name) => canvas.successOutputs(name));
	return canvas.names.filter(
		(name) => withoutError.has(name) && endOutputs(canvas, name).length > 0,
	);
}

/** The ends after the first place where an item goes several ways that need not meet again. Empty if there is none. */
export function parallelEnds(canvas: Canvas): string[] {
	const ends = endsOf(canvas);
	const unavoidable = unavoidableNodes(canvas, ends);
	const fork = canvas.names
		.flatMap((name) => forksAt(canvas, name))
		.map((ways) => ways.filter((way) => unavoidable.has(way)))
		.find((ways) => ways.length > 1 && common(ways, unavoidable).size === 0);
	const reached = canvas.from(fork ?? []);
	return ends.filter((end) => reached.has(end));
}

/** The sets of nodes that one item goes to together. For an output that is an end, that is the node itself. */
function forksAt(canvas: Canvas, name: string): string[][] {
	const regular = canvas.successOutputs(name);
	const errors = canvas.outputs(name, 'error').map(({ targets }) => targets);
	if (isRouter(canvas.node(name))) return [...regular.map(({ targets }) => targets), ...errors];
	const itself = endOutputs(canvas, name).length > 0 ? [name] : [];
	return [[...itself, ...targetsOf(regular)], ...errors];
}

/** For each node that leads to an end, the nodes on every way from there to any end. */
function unavoidableNodes(canvas: Canvas, ends: string[]): Map<string, Set<string>> {
	const known = new Map(ends.map((end) => [end, new Set([end])]));
	const others = canvas.names.filter((name) => !known.has(name)).reverse();
	for (let isSettled = false; !isSettled;) {
		isSettled = true;
		for (const name of others) {
			const next = targetsOf(canvas.outputs(name)).filter((target) => known.has(target));
			if (next.length === 0) continue;
			const nodes = common(next, known).add(name);
			if (nodes.size !== known.get(name)?.size) isSettled = false;
			known.set(name, nodes);
		}
	}
	return known;
}

function common([first, ...others]: string[], sets: Map<string, Set<string>>): Set<string> {
	const isInAll = (name: string): boolean => others.every((other) => sets.get(other)?.has(name));
	return new Set([...(sets.get(first) ?? [])].filter(isInAll));
}
