import type { IDataObject, IExecuteFunctions, IRun } from 'n8n-workflow';

interface Reply {
	statusCode: number;
	json: IDataObject;
}

/** The part of n8n's execution context that announces the end of a run. */
interface WithRunHooks {
	additionalData: {
		hooks: { addHandler(name: 'workflowExecuteAfter', handler: (run: IRun) => unknown): void };
	};
}

/**
 * Replies to the caller once the run ends or parks. n8n's own "last node" mode answers a parked run
 * with 200 and whatever item entered the Wait, and no public API tells a node that its run parked.
 */
export function replyWhenDone(context: IExecuteFunctions): void {
	async function send({ statusCode, json }: Reply): Promise<void> {
		// Bytes, because n8n takes an object with a `binaryData` key for a stored file to send.
		const body = Buffer.from(JSON.stringify(json));
		await context
			.sendResponse({ statusCode, body, headers: { 'content-type': 'application/json' } })
			.catch(({ message }: Error) => context.logger.warn(`Could not reply to BCTRL: ${message}`));
	}
	const { hooks } = (context as unknown as WithRunHooks).additionalData;
	hooks.addHandler('workflowExecuteAfter', async (run) => {
		if (!context.getExecutionCancelSignal()?.aborted) await send(replyTo(run));
	});
	// At once, as a worker drops a canceled job, and its way back to the caller, before the hooks end.
	context.onExecutionCancellation(
		async () => await send(failure('The workflow was stopped or timed out')),
	);
}

const failure = (message: string): Reply => ({ statusCode: 500, json: { message } });

function replyTo({ status, waitTill, data }: IRun): Reply {
	if (status === 'waiting' || waitTill) {
		return failure('The workflow paused to wait, so it has no result yet. It will go on later.');
	}
	const { runData, lastNodeExecuted = '' } = data.resultData;
	const lastRun = runData[lastNodeExecuted]?.at(-1);
	// The reason stays in n8n, as it may quote data that the agent is not meant to see.
	if (status !== 'success' || lastRun?.error) return failure('The workflow did not succeed');

	const item = lastRun?.data?.main[0]?.[0];
	return item ? { statusCode: 200, json: item.json } : failure('The workflow returned no item');
}
