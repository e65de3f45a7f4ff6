import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { createHash, timingSafeEqual } from 'node:crypto';

import { isObject, parseOrUndefined } from '../json';
import { explained, Problem } from '../problem';

export const ownUrl = (context: IHookFunctions): string =>
	String(context.getNodeWebhookUrl('default'));

/** Runs a life-cycle step, and explains the one refusal that nearly every new setup meets. */
export async function lifeCycleStep(
	context: IHookFunctions,
	step: (context: IHookFunctions) => Promise<boolean | void>,
): Promise<boolean> {
	return await explained(context.getNode(), async () => {
		const result = await step(context).catch((error: unknown) => {
			const { message, facts, hint } = Problem.from(error);
			const isUnreachable = /url_(private|unresolvable)$/.test(facts.code ?? '');
			const advice = isUnreachable
				? `n8n needs a public webhook URL, and it now has ${new URL(ownUrl(context)).origin}. Set the environment variable WEBHOOK_URL to its public address and restart it`
				: hint;
			throw new Problem(hideToken(message), hideToken(advice), { ...facts, details: undefined });
		});
		return result ?? true;
	});
}

/** BCTRL may quote the URL that it refuses. */
const hideToken = (text: string): string => text.replace(/[0-9a-f]{64}/g, '…');

/** Takes the same time wherever the two differ. */
export function isSameSecret(a: string, b: string): boolean {
	const [first, second] = [a, b].map((text) => createHash('sha256').update(text).digest());
	return timingSafeEqual(first, second);
}

export const rawBodyOf = (context: IWebhookFunctions): Buffer =>
	context.getRequestObject().rawBody ?? Buffer.alloc(0);

/** Answers without starting an execution. */
export function refuse(
	context: IWebhookFunctions,
	status: number,
	message: string,
): IWebhookResponseData {
	context.getResponseObject().status(status).json({ message });
	return { noWebhookResponse: true };
}

/** Starts the workflow with the request's body as its item, and with nothing else of the request. */
export function accept(context: IWebhookFunctions): IWebhookResponseData {
	const json = parseOrUndefined(rawBodyOf(context).toString().trim() || '{}');
	if (!isObject(json)) return refuse(context, 400, 'The body must be a JSON object');
	return { workflowData: [[{ json }]] };
}
