import type { IRun } from 'n8n-workflow';

/** The part of n8n's execution context that its types leave out. */
interface Internals {
	additionalData?: {
		hooks?: { handlers?: { workflowExecuteAfter?: Array<(run: IRun) => unknown> } };
	};
}

/** What n8n calls in turn when a run ends, of which one saves it. Undefined if n8n has changed. */
export const afterRunHandlers = (context: object): Array<(run: IRun) => unknown> | undefined =>
	(context as Internals).additionalData?.hooks?.handlers?.workflowExecuteAfter;
