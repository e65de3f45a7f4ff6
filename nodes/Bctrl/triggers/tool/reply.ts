import type { IExecuteFunctions, IRun } from 'n8n-workflow';

import { itemValues } from '../../form/values';
import { Problem, unlessThrown } from '../../problem';
import { markFailed, onRunEnd, pendingNodes } from '../../run/internals';
import { FAILED, failure, failureAfterWork, PAUSED, send, success, type Reply } from './protocol';
import { readResultSettings, resultOf, type ResultSettings } from './result';
import { namedNodes } from './resultNodes';

/**
 * Replies to the caller once the run ends or pauses. n8n's own "last node" mode answers a paused run
 * with 200 and whatever item entered the Wait.
 */
export async function replyWhenDone(context: IExecuteFunctions): Promise<void> {
	try {
		const settings = readResultSettings(context, itemValues(context)(0));
		let reply = FAILED;
		onRunEnd(context, {
			// The run may yet turn out to have failed.
			beforeSaving: (run) => (reply = replyTo(run, context, settings)),
			// So that the caller's next call sees the static data of this one.
			afterSaving: () => send(context, reply),
			// At once, as a worker drops a canceled job, and its way back to the caller, before the hooks end.
			stopped: () => send(context, FAILED),
		});
	} catch (error) {
		const problem = Problem.from(error);
		await send(context, failure(problem.fullText));
		throw problem.toMessageError(context.getNode());
	}
}

/** Also marks a run that has no result as failed, so that it is never green while its caller got an error. */
function replyTo(run: IRun, context: IExecuteFunctions, settings: ResultSettings): Reply {
	if (run.status === 'waiting' || run.waitTill) return replyToPaused(run, settings);
	if (run.status !== 'success') return FAILED;

	const { resultData, startData } = run.data;
	// Execute step runs the workflow only as far as one node.
	const lastStep = startData?.destinationNode && resultData.lastNodeExecuted;
	const { canvas } = settings.resultNodes;
	const resultNodes = lastStep ? namedNodes(canvas, [lastStep]) : settings.resultNodes;
	try {
		return success(resultOf(resultData.runData, { ...settings, resultNodes }));
	} catch (cause) {
		const problem = Problem.from(cause);
		if (!lastStep) markFailed(run, problem.toMessageError(context.getNode()));
		return failureAfterWork(problem.fullText);
	}
}

/** The result stands if nothing that is still to run can add to it. */
function replyToPaused(run: IRun, settings: ResultSettings): Reply {
	const { canvas, outputs } = settings.resultNodes;
	const pending = unlessThrown(() => pendingNodes(run.data));
	if (!pending?.length || canvas.leadsTo(pending, [...outputs.keys()])) return PAUSED;
	const json = unlessThrown(() => resultOf(run.data.resultData.runData, settings));
	return json ? success(json) : PAUSED;
}
