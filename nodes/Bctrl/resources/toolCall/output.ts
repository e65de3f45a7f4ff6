import type { IBinaryKeyData, IDataObject, JsonValue } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { isObject } from '../../json';
import { hideToken, Problem } from '../../problem';
import type { Output, Run } from '../../run/operation';
import type { Waited } from '../../run/waiting';
import { readResult, type ToolCall } from './routes';

/** A call that ends at the last moment still gets this long for its result to be read. */
const SHORTEST_RESULT_WAIT_MS = 30_000;

const NO_RESULT = 'The call succeeded, but BCTRL did not keep its result';

const NO_IMAGE = 'The screenshot was taken, but a tool cannot pass an image to you';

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

export interface Audience {
	isForModel: boolean;
	showsViewUrl?: boolean;
}

/** A question's `viewUrl` lets anyone answer it, so only an operation that returns that one question shows it, and never to a model. */
export function shownQuestion(
	question: IDataObject | null,
	{ isForModel, showsViewUrl }: Audience,
): IDataObject | null {
	const shown = question && { ...question };
	if (isForModel || !showsViewUrl) delete shown?.viewUrl;
	return shown;
}

/** The call as it may leave the node. */
export function shownCall(call: ToolCall, audience: Audience): IDataObject {
	const { id, tool, status } = call;
	const error = call.error && { ...call.error, message: hideToken(String(call.error.message)) };
	const inputRequest = shownQuestion(call.inputRequest, audience);
	if (!audience.isForModel) return { ...call, error, inputRequest };
	return { id, tool, status, ...(error && { error }), ...(inputRequest && { inputRequest }) };
}

/** Takes a screenshot's bytes out of the result, in which they are base64. */
function withoutScreenshot({ call, result }: CallOutcome): {
	result?: JsonValue;
	screenshot?: { base64: string; mimeType: string };
} {
	if (call.tool !== 'computer.use' || !isObject(result)) return { result };
	const { image, ...rest } = result;
	if (!isObject(image) || typeof image.data !== 'string') return { result };
	const mimeType = typeof image.mimeType === 'string' ? image.mimeType : 'image/jpeg';
	return { result: rest, screenshot: { base64: image.data, mimeType } };
}

/** The call's output, with the item's incoming files and a screenshot as binary data. */
export async function callItem(
	{ context, isForModel }: Run,
	outcome: CallOutcome,
	incoming?: IBinaryKeyData,
): Promise<Output> {
	const json = callOutput(outcome, isForModel);
	if (isForModel) return { json };
	const { screenshot } = withoutScreenshot(outcome);
	if (!screenshot) return { json, ...(incoming && { binary: incoming }) };

	const { base64, mimeType } = screenshot;
	const fileName = `screenshot.${mimeType.split('/').pop()}`;
	const bytes = Buffer.from(base64, 'base64');
	const data = await context.helpers.prepareBinaryData(bytes, fileName, mimeType);
	return { json, binary: { ...incoming, data } };
}

/** The result is nested so that n8n never takes an `error` key in it for a failure. */
export function callOutput(outcome: CallOutcome, isForModel: boolean): IDataObject {
	const { call } = outcome;
	const { result, screenshot } = withoutScreenshot(outcome);
	if (result !== undefined && isForModel)
		return { result, ...(screenshot && { warning: NO_IMAGE }) };
	return {
		call: shownCall(call, { isForModel, showsViewUrl: true }),
		...(result !== undefined && { result }),
		...(result === undefined && call.status === 'succeeded' && { warning: NO_RESULT }),
	};
}
