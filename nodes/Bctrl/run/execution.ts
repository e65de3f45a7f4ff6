import type { IExecuteFunctions, ISupplyDataFunctions } from 'n8n-workflow';

import { remembered } from '../memo';

export type RunContext = IExecuteFunctions | ISupplyDataFunctions;

/** False under MCP Server Trigger, which calls its tools outside of n8n's engine. */
export const isInExecution = (context: RunContext): boolean =>
	context.getExecutionCancelSignal() !== undefined;

export const isStopped = (context: RunContext): boolean =>
	context.getExecutionCancelSignal()?.aborted ?? false;

/** Gives each execution its own `make()`, in memory. All of its nodes have the same Stop signal. */
export function perExecution<T>(make: (context: RunContext) => T): (context: RunContext) => T {
	const made = new WeakMap<object, T>();
	return (context) =>
		remembered(made, context.getExecutionCancelSignal() ?? context, () => make(context));
}
