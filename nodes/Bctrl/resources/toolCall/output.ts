import type { IBinaryKeyData, IExecuteFunctions, JsonObject, JsonValue } from 'n8n-workflow';

import { isObject, objectOf } from '../../json';
import type { Output } from '../../run/output';
import type { ToolCall } from './routes';

const NO_RESULT = 'The call succeeded, but BCTRL did not keep its result';

const NO_IMAGE = 'The screenshot was taken, but a tool cannot pass an image to you';

export type Page = { id: string; browserId: string };

export interface CallOutcome {
	call: ToolCall;
	/** Undefined unless the call succeeded and BCTRL kept its result. */
	result?: JsonValue;
	/** The page that the item is on after the call. */
	page?: Page;
}

/** The result is nested so that n8n never takes an `error` key in it for a failure. */
export function callOutput(outcome: CallOutcome): Output & { image?: JsonObject } {
	const { call, result } = outcome;
	const page = outcome.page && { page: outcome.page };
	if (result === undefined) {
		return { json: { call, ...page, ...(call.status === 'succeeded' && { warning: NO_RESULT }) } };
	}
	const { image, ...rest } = call.tool === 'computer.use' ? objectOf(result) : {};
	if (!isObject(image) || typeof image.data !== 'string')
		return { json: { call, result, ...page } };
	const json = { call, result: rest, ...page };
	return { json, image, inPlaceOfBinary: () => ({ warning: NO_IMAGE }) };
}

/** The call's output, with the item's incoming files and a screenshot as binary data. */
export async function callItem(
	{ helpers }: IExecuteFunctions,
	outcome: CallOutcome,
	incoming?: IBinaryKeyData,
): Promise<Output> {
	const { image, ...output } = callOutput(outcome);
	if (!image) return { ...output, binary: incoming };

	const mimeType = typeof image.mimeType === 'string' ? image.mimeType : 'image/jpeg';
	const bytes = Buffer.from(String(image.data), 'base64');
	const fileName = `screenshot-${outcome.call.id}.${mimeType.split('/').pop()}`;
	const data = await helpers.prepareBinaryData(bytes, fileName, mimeType);
	return { ...output, binary: { ...incoming, data } };
}
