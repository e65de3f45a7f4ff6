import type { ExecutionError, IExecuteFunctions, IRun, Workflow } from 'n8n-workflow';

import { itemValues } from '../../form/nodeValues';
import { Problem } from '../../problem';
import { resultOf } from './result';
import { readResultSettings, type ResultSettings } from './resultSettings';

interface Reply {
	statusCode: number;
	json: object;
}

/** The parts of n8n's execution context that its types leave out. */
interface Internals {
	workflow?: Workflow;
	additionalData?: {
		hooks?: { handlers?: { workflowExecuteAfter?: Array<(run: IRun) => unknown> } };
	};
}

const failure = (message: string, statusCode = 500): Reply => ({ statusCode, json: { message } });

/** The reason stays in n8n, as it may quote data that the agent is not meant to see. */
const FAILED = failure('The workflow did not succeed');

const STOPPED = failure('The workflow was stopped or timed out');

/** Not a 5xx, which invites the caller to try again. */
const PAUSED = failure(
	'The workflow has started and is paused to wait, so it has no result. It will go on by itself: do not call again.',
	409,
);

/**
 * Replies to the caller once the run ends or pauses. n8n's own "last node" mode answers a paused run
 * with 200 and whatever item entered the Wait, and no public API shows a node how its run ended.
 */
export async function replyWhenDone(context: IExecuteFunctions): Promise<void> {
	try {
		watchRun(context, readResultSettings(context, itemValues(context)(0)));
	} catch (error) {
		const problem = Problem.from(error);
		await send(context, failure(problem.fullText));
		throw problem.toNodeError(context.getNode());
	}
}

function watchRun(context: IExecuteFunctions, settings: ResultSettings): void {
	const { workflow, additionalData } = context as Internals;
	const afterRun = additionalData?.hooks?.handlers?.workflowExecuteAfter;
	if (!workflow || !afterRun) {
		throw new Problem(
			'This version of n8n does not tell the trigger when a run ends, so the workflow was not started',
			'Update n8n-nodes-bctrl, or go back to the n8n version that it worked with',
		);
	}
	let reply = FAILED;
	// Before n8n saves the run, which may yet turn out to have failed.
	afterRun.unshift((run) => (reply = replyTo(run, context, workflow, settings)));
	// After that, so that the caller's next call sees the static data of this one.
	afterRun.push(async () => {
		if (!context.getExecutionCancelSignal()?.aborted) await send(context, reply);
	});
	// At once, as a worker drops a canceled job, and its way back to the caller, before the hooks end.
	context.onExecutionCancellation(async () => await send(context, STOPPED));
}

/** Also marks a run that has no result as failed, so that it is never green while its caller got an error. */
function replyTo(
	run: IRun,
	context: IExecuteFunctions,
	workflow: Workflow,
	settings: ResultSettings,
): Reply {
	if (run.status === 'waiting' || run.waitTill) return PAUSED;
	if (run.status !== 'success') return FAILED;

	const { resultData, startData } = run.data;
	// Execute step runs the workflow only as far as one node.
	const lastStep = startData?.destinationNode && resultData.lastNodeExecuted;
	const resultNode = lastStep || settings.resultNode;
	try {
		return { statusCode: 200, json: resultOf(workflow, resultData, { ...settings, resultNode }) };
	} catch (cause) {
		// The editor's notice shows only an error's message.
		const { fullText } = Problem.from(cause);
		if (!lastStep) markFailed(run, new Problem(fullText, '').toNodeError(context.getNode()));
		return failure(fullText);
	}
}

function markFailed(run: IRun, error: Error): void {
	run.status = 'error';
	run.finished = false;
	// A plain object, as n8n saves its own errors.
	run.data.resultData.error = { ...error, message: error.message } as ExecutionError;
}

async function send(context: IExecuteFunctions, { statusCode, json }: Reply): Promise<void> {
	// Bytes, because n8n takes an object with a `binaryData` key for a stored file to send.
	const body = Buffer.from(JSON.stringify(json));
	await context
		.sendResponse({ statusCode, body, headers: { 'content-type': 'application/json' } })
		.catch(({ message }: Error) => context.logger.warn(`Could not reply to BCTRL: ${message}`));
}
