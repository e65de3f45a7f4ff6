import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';

import { isObject } from '../json';
import { parseKeepingDigits } from '../longNumbers';
import { explained, Problem } from '../problem';
import type { TriggerContext } from '../run/internals';

export const isTest = (context: TriggerContext): boolean => context.getMode() === 'manual';

export const ownUrl = (context: TriggerContext): string =>
	String(context.getNodeWebhookUrl('default'));

type Step = (context: IHookFunctions) => Promise<void>;

/** A trigger's `webhookMethods`. Nothing is said to exist, as `publish` finds what does and writes only what differs. */
export const lifeCycle = (publish: Step, unpublish: Step = async () => {}) => ({
	default: { checkExists: async () => false, create: hookFor(publish), delete: hookFor(unpublish) },
});

/** For `.catch`. Explains the one refusal that nearly every new setup meets. */
export const explainAddress =
	(url: string) =>
	(error: unknown): never => {
		const problem = Problem.from(error);
		if (!/url_(private|unresolvable)$/.test(problem.facts.code ?? '')) throw problem;
		throw problem.reworded(
			`n8n needs a public webhook URL, and it now has ${new URL(url).origin}`,
			'Set the environment variable WEBHOOK_URL to its public address and restart it',
		);
	};

const hookFor = (step: Step) =>
	async function (this: IHookFunctions): Promise<boolean> {
		await explained(this.getNode(), async () => step(this).catch(explainAddress(ownUrl(this))));
		return true;
	};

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
	// n8n keeps no bytes of a multipart request.
	const body: Buffer | undefined = context.getRequestObject().rawBody;
	const json = body && parseKeepingDigits(body.toString().trim() || '{}');
	if (!isObject(json)) return refuse(context, 400, 'The body must be a JSON object');
	return { workflowData: [[{ json, ...notes }]] };
}
