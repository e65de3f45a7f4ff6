import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';

import { remembered } from '../memo';
import { Problem } from '../problem';

export type RunContext = IExecuteFunctions | ISupplyDataFunctions;

/** False under MCP Server Trigger, which calls its tools outside of n8n's engine. */
export const isInExecution = (context: RunContext): boolean =>
	context.getExecutionCancelSignal() !== undefined;

/** Gives each execution its own `make()`, in memory. All of its nodes have the same Stop signal. */
export function perExecution<T>(make: (context: RunContext) => T): (context: RunContext) => T {
	const made = new WeakMap<object, T>();
	return (context) =>
		remembered(made, context.getExecutionCancelSignal() ?? context, () => make(context));
}

/** What is in this set runs, side by side, when the execution succeeds, fails or is stopped. */
export const cleanUpsOf = perExecution((context) => {
	if (!context.onExecutionFinish) {
		throw new Problem('This version of n8n cannot clean up after an execution', 'Update n8n');
	}
	const cleanUps = new Set<() => Promise<void>>();
	context.onExecutionFinish(async () => {
		await Promise.all([...cleanUps].map(async (cleanUp) => await cleanUp()));
	});
	return cleanUps;
});
