import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';

import { isObject } from '../json';
import { parseKeepingDigits } from '../longNumbers';
import { explained, Problem } from '../problem';

export type TriggerContext = IHookFunctions | IWebhookFunctions;

export const isTest = (context: TriggerContext): boolean => context.getMode() === 'manual';

export const ownUrl = (context: TriggerContext): string =>
	String(context.getNodeWebhookUrl('default'));

/** Runs a life-cycle step, and explains the one refusal that nearly every new setup meets. */
export async function lifeCycleStep(
	context: IHookFunctions,
	step: (context: IHookFunctions) => Promise<void>,
): Promise<boolean> {
	const explainAddress = (error: unknown): never => {
		const problem = Problem.from(error);
		if (!/url_(private|unresolvable)$/.test(problem.facts.code ?? '')) throw problem;
		throw problem.reworded(
			`n8n needs a public webhook URL, and it now has ${new URL(ownUrl(context)).origin}`,
			'Set the environment variable WEBHOOK_URL to its public address and restart it',
		);
	};
	await explained(context.getNode(), async () => await step(context).catch(explainAddress));
	return true;
}

/** Undefined for a multipart request, whose bytes n8n does not keep. */
export const rawBodyOf = (context: IWebhookFunctions): Buffer | undefined =>
	context.getRequestObject().rawBody;

/** Answers without starting an execution. */
export function refuse(
	context: IWebhookFunctions,
	status: number,
	message: string,
): IWebhookResponseData {
	context.getResponseObject().status(status).json({ message });
	return { noWebhookResponse: true };
}

/**
 * Starts the workflow with the request's body as its item, and with nothing else of the request.
 * @param notes Kept beside the item's JSON, for the trigger's own `execute`.
 */
export function accept(context: IWebhookFunctions, notes?: object): IWebhookResponseData {
	const body = rawBodyOf(context);
	const json = body && parseKeepingDigits(body.toString().trim() || '{}');
	if (!isObject(json)) return refuse(context, 400, 'The body must be a JSON object');
	return { workflowData: [[{ json, ...notes }]] };
}
