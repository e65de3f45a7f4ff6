import { BINARY_IN_JSON_PROPERTY } from 'n8n-workflow';
import type { IDataObject, INodeExecutionData, IRunData } from 'n8n-workflow';

import { Problem } from '../../problem';
import { targetsOf } from './canvas';
import { isRouter } from './ends';
import type { ResultNodes } from './resultNodes';
import type { ResultSettings } from './resultSettings';
import { RunData } from './runData';

/** What the caller is told about a run that did not stop on an error. A problem names nodes, but never their data. */
export function resultOf(runs: IRunData, settings: ResultSettings): IDataObject | IDataObject[] {
	const { respondWith, resultNodes, mayBeList, mayBeObject } = settings;
	const { canvas, outputs } = resultNodes;
	const run = new RunData(canvas, runs);
	const all = [...outputs].flatMap(([source, its]) =>
		run.itemsAt(source, its).map((item) => ({ source, item })),
	);
	if (all.length === 0) return emptyResult(run, settings);
	const failed = canvas.names.find((name) => hasUnhandledFailure(run, resultNodes, name));
	if (failed) throw failedAt(failed, resultNodes);
	const givers = [...new Set(all.map(({ source }) => source))];
	const isInLoopOfResult = (name: string): boolean =>
		givers.some(
			(giver) =>
				canvas.leadsTo(targetsOf(canvas.outputs(giver)), [name]) && canvas.leadsTo([name], [giver]),
		);
	const brokenAt = canvas.names.find(
		(name) => run.endedWithoutItems(name) && isInLoopOfResult(name),
	);
	if (brokenAt) {
		throw new Problem(
			`The loop stopped at "${brokenAt}", which gave no item, so its later rounds did not run`,
			'Let every round lead back to the loop, or remove the loop',
		);
	}

	const chosen = respondWith === 'first' ? all.slice(0, 1) : all;
	const sources = [...new Set(chosen.map(({ source }) => source))];

	const file = chosen.find(({ item }) => isOnlyFile(item));
	if (file) {
		throw new Problem(
			`"${file.source}" gave only a file, and a tool's result must be JSON`,
			"Return the file's content with Extract From File, or a link to it",
		);
	}
	const list = chosen.map(({ item }) => item.json);
	const isSingle = list.length === 1 && respondWith !== 'all';
	if (isSingle && (mayBeObject || !mayBeList)) return list[0];
	if (mayBeList) return list;
	throw new Problem(
		`"${sources.join('" and "')}" gave ${list.length} items, but the tool's output is not described as a list`,
		"In the trigger, change 'Respond With' or the description of the output",
	);
}

/** A node on the way to the result has failed, and no later one has made an answer of that. */
function hasUnhandledFailure(run: RunData, resultNodes: ResultNodes, name: string): boolean {
	const { canvas, outputs } = resultNodes;
	const isOnTheWay = (each: string): boolean => canvas.leadsTo([each], [...outputs.keys()]);
	if (!run.hasFailed(name) || !isOnTheWay(name)) return false;
	if (run.hasThrown(name)) return true;
	if (run.hasUsedErrorOutput(name)) {
		// Always Output Data sends an empty item down the success side as well.
		const { alwaysOutputData = false } = canvas.node(name);
		return alwaysOutputData || !targetsOf(canvas.errorOutputs(name)).some(isOnTheWay);
	}
	const later = [...canvas.from(targetsOf(canvas.outputs(name)))].filter(isOnTheWay);
	return !later.some((each) => READS_ERROR.test(JSON.stringify(canvas.node(each).parameters)));
}

const READS_ERROR = /json(\??\.|\[\W+)error\b/;

/** An empty list says that nothing was found, so it must not stand for a failure or for items that went another way. */
function emptyResult(run: RunData, { respondWith, resultNodes }: ResultSettings): [] {
	const { canvas, outputs, areNamed } = resultNodes;
	const names = [...outputs.keys()];
	const ran = canvas.names.filter((name) => run.hasRun(name));
	const onTheWay = ran.filter((name) => names.length === 0 || canvas.leadsTo([name], names));
	const failed = onTheWay.find((name) => run.hasFailed(name));
	if (failed) throw failedAt(failed, resultNodes);

	// No node in a loop is among these, as a round without items leaves the later rounds undone.
	const last = onTheWay.filter(
		(name) => !canvas.leadsTo(targetsOf(canvas.outputs(name)), onTheWay),
	);
	// An item that a Switch has no rule for, or that a Filter drops before any work, was rejected.
	const isFilter = (name: string): boolean => canvas.node(name).type === 'n8n-nodes-base.filter';
	const onlyChooses = (name: string): boolean => isFilter(name) || isRouter(canvas.node(name));
	const hasSearched = !onTheWay.slice(1).every(onlyChooses);
	const empty = last.filter(
		(name) => run.gaveNoItem(name) && (isFilter(name) ? hasSearched : !onlyChooses(name)),
	);
	const counts = (name: string): boolean => !areNamed || names.includes(name);
	if (respondWith === 'all' && empty.some(counts)) return [];

	const place = empty.at(0) ?? last.at(0) ?? onTheWay.at(-1);
	const problem = new Problem(
		`The workflow stopped at "${place}" with no item ${areNamed ? `from "${names.join('" or "')}"` : 'to return'}`,
		`Let every path end with an item that answers the call${areNamed ? ", and name each such node in 'Result Node', separated by commas" : ''}`,
	);
	const search = empty.find((name) => !isFilter(name));
	if (!search) throw problem;
	const steps = [
		...(respondWith === 'all' ? [] : ["set 'Respond With' to All Items"]),
		...(counts(search) ? [] : ["add it to 'Result Node'"]),
	];
	throw problem.with(`If "${search}" is a search that may find nothing, ${steps.join(' and ')}`);
}

function failedAt(name: string, { canvas, outputs }: ResultNodes): Problem {
	const problem = new Problem(
		`"${name}" did not succeed, so there is no result`,
		'See the execution in n8n',
	);
	const handlers = targetsOf(canvas.errorOutputs(name));
	if (canvas.leadsTo(handlers, [...outputs.keys()])) return problem;
	return problem.with(
		handlers.length > 0
			? "If its error output leads to an answer, and not to a log, add that node to 'Result Node'"
			: 'If the answer does not depend on it, give it an error output and connect both outputs to the next node',
	);
}

/** A workflow's binary mode decides whether files are kept beside the JSON or in it. */
function isOnlyFile({ json, binary }: INodeExecutionData): boolean {
	const { [BINARY_IN_JSON_PROPERTY]: files, ...fields } = json;
	return Object.keys(fields).length === 0 && Object.keys(binary ?? files ?? {}).length > 0;
}
