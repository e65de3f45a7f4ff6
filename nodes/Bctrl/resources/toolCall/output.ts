import type { IDataObject, JsonValue } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { hideToken, Problem } from '../../problem';
import type { Waited } from '../../run/waiting';
import { readResult, type ToolCall } from './routes';

/** A call that ends at the last moment still gets this long for its result to be read. */
const SHORTEST_RESULT_WAIT_MS = 30_000;

const NO_RESULT = 'The call succeeded, but BCTRL did not keep its result';

export interface CallOutcome {
	call: ToolCall;
	/** Undefined unless the call succeeded and BCTRL kept its result. */
	result?: JsonValue;
}

export async function withResult(
	client: Client,
	space: string | undefined,
	{ current: call, deadline }: Waited<ToolCall>,
): Promise<CallOutcome> {
	if (call.status !== 'succeeded' || !call.resultAvailable) return { call };
	const settings = { space, deadline: Math.max(deadline, Date.now() + SHORTEST_RESULT_WAIT_MS) };
	const result = await readResult(client, call.id, settings).catch((error: unknown) => {
		const hint = 'The call itself succeeded, but its result could not be read';
		throw Problem.from(error).with(hint, { callId: call.id });
	});
	return { call, result };
}

/**
 * The call as it may leave the node. A question's `viewUrl` lets anyone answer it, so only
 * an operation that returns that one question shows it, and never to a model.
 */
export function shownCall(
	call: ToolCall,
	{ isForModel, showsViewUrl }: { isForModel: boolean; showsViewUrl?: boolean },
): IDataObject {
	const { id, tool, status } = call;
	const error = call.error && { ...call.error, message: hideToken(String(call.error.message)) };
	const inputRequest = call.inputRequest && { ...call.inputRequest };
	if (isForModel || !showsViewUrl) delete inputRequest?.viewUrl;
	if (!isForModel) return { ...call, error, inputRequest };
	return { id, tool, status, ...(error && { error }), ...(inputRequest && { inputRequest }) };
}

/** The result is nested so that n8n never takes an `error` key in it for a failure. */
export function callOutput({ call, result }: CallOutcome, isForModel: boolean): IDataObject {
	if (result !== undefined && isForModel) return { result };
	return {
		call: shownCall(call, { isForModel, showsViewUrl: true }),
		...(result !== undefined && { result }),
		...(result === undefined && call.status === 'succeeded' && { warning: NO_RESULT }),
	};
}
