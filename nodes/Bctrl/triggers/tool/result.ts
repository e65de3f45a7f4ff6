import { BINARY_IN_JSON_PROPERTY } from 'n8n-workflow';
import type { IDataObject, INodeExecutionData, IRunExecutionData, Workflow } from 'n8n-workflow';

import { Problem } from '../../problem';
import { endOutputs, itemsAt, resultOutputs, unhandledErrorOutputs } from './ends';
import type { ResultSettings } from './resultSettings';

type RunResult = IRunExecutionData['resultData'];

/** What the caller is told about a run that succeeded. A problem names nodes, but never their data. */
export function resultOf(
	workflow: Workflow,
	run: RunResult,
	{ respondWith, resultNode, readOutputSchema }: ResultSettings,
): IDataObject | IDataObject[] {
	const source = resultNode ?? onlyEnd(workflow, run);
	const outputs = resultNode ? resultOutputs : endOutputs;
	const all = source ? itemsAt(outputs(workflow, source), run.runData[source]) : [];
	if (!source || all.length === 0) return emptyResult(workflow, run, respondWith === 'all', source);

	// A node that throws and is set to continue passes its input on as if it were its output.
	if (run.runData[source].some(({ error }) => error)) throw failedAt(source);
	const items = respondWith === 'first' ? all.slice(0, 1) : all;
	if (items.some(isOnlyFile)) {
		throw new Problem(
			`"${source}" gave only a file, and a tool's result must be JSON`,
			"Return the file's content with Extract From File, or a link to it",
		);
	}
	if (items.length === 1 && respondWith !== 'all') return items[0].json;
	if (readOutputSchema().type === 'object') {
		throw new Problem(
			`"${source}" gave a list of ${items.length} items, but the tool's output is described as one object`,
			"In the trigger, change 'Respond With' or the description of the output",
		);
	}
	return items.map(({ json }) => json);
}

function onlyEnd(workflow: Workflow, { runData }: RunResult): string | undefined {
	const ends = Object.keys(runData)
		.filter((name) => itemsAt(endOutputs(workflow, name), runData[name]).length > 0)
		.sort();
	if (ends.length <= 1) return ends.at(0);
	throw new Problem(
		`The workflow ran, but ended with items at "${ends.join('" and "')}", so its result is not clear`,
		"In the trigger, choose one of them as 'Result Node'",
	);
}

function emptyResult(
	workflow: Workflow,
	{ runData, lastNodeExecuted }: RunResult,
	mayBeEmpty: boolean,
	resultNode?: string,
): [] {
	const failed = Object.keys(runData).find(
		(name) => itemsAt(unhandledErrorOutputs(workflow, name), runData[name]).length > 0,
	);
	if (failed) throw failedAt(failed);
	if (mayBeEmpty) return [];
	throw new Problem(
		`The workflow ended at "${lastNodeExecuted}" with no item ${resultNode ? `from "${resultNode}"` : 'to return'}`,
		"Let each branch end with a result, or set the trigger's 'Respond With' to All Items to allow an empty list",
	);
}

const failedAt = (name: string): Problem =>
	new Problem(`"${name}" did not succeed, so there is no result`, 'See the execution in n8n');

/** A workflow's binary mode decides whether files are kept beside the JSON or in it. */
function isOnlyFile({ json, binary }: INodeExecutionData): boolean {
	const { [BINARY_IN_JSON_PROPERTY]: files, ...fields } = json;
	return Object.keys(fields).length === 0 && Object.keys(binary ?? files ?? {}).length > 0;
}
