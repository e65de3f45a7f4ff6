/**
 * What BCTRL sends to a webhook tool, and what it takes back. It publishes neither, so this is assumed:
 * a POST to the tool's whole URL with the input as its JSON body, and a JSON reply that is the result.
 */
import type { IExecuteFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';

import { replaceServerError } from '../../run/internals';
import { accept } from '../endpoint';

/** Where a call arrives. */
export const CALL_WEBHOOK = {
	name: 'default',
	path: 'webhook',
	responseMode: 'responseNode',
	// For a run that ends without a reply from the node.
	responseCode: '={{ 500 }}',
	ndvHideUrl: true,
} as const;

export interface Reply {
	statusCode: number;
	json: object;
}

export const success = (json: object): Reply => ({ statusCode: 200, json });

/** Never a 5xx, which invites the caller to run the workflow again. */
export const failure = (message: string, statusCode = 422): Reply => ({
	statusCode,
	json: { message },
});

export const failureAfterWork = (reason: string): Reply =>
	failure(`${reason} The workflow's steps may have taken effect, so do not repeat this call.`);

/** The reason stays in n8n, as it may quote data that the agent is not meant to see. */
export const FAILED = failureAfterWork('The run failed, was stopped or timed out.');

export const PAUSED = failure(
	'The workflow has started and is paused to wait, so it has no result. It will go on by itself: do not call again.',
	409,
);

/** A value that was put in the tool's URL. Nothing else in a call says who sent it, or for which tool. */
export const urlParameter = (context: IWebhookFunctions, name: string): unknown =>
	(context.getQueryData() as Record<string, unknown>)[name];

/** Starts the workflow with the call's input as its item. */
export function acceptCall(context: IWebhookFunctions): IWebhookResponseData {
	replaceServerError(context, FAILED.statusCode, FAILED.json);
	return accept(context);
}

export async function send(context: IExecuteFunctions, { statusCode, json }: Reply): Promise<void> {
	// Bytes, because n8n takes an object with a `binaryData` key for a stored file to send.
	const body = Buffer.from(JSON.stringify(json));
	await context
		.sendResponse({ statusCode, body, headers: { 'content-type': 'application/json' } })
		.catch(({ message }: Error) => context.logger.warn(`Could not reply to BCTRL: ${message}`));
}
