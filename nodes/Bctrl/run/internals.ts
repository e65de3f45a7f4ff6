/** The reaching into n8n's private parts. Check this file on a new n8n. */
import type {
	ExecutionError,
	FunctionsBase,
	IExecuteData,
	IExecuteFunctions,
	INodeExecutionData,
	IRun,
	IRunExecutionData,
	IWebhookFunctions,
	Workflow,
} from 'n8n-workflow';

import { Problem } from '../problem';

type RunHook = (run: IRun) => unknown;

interface Internals {
	workflow?: Workflow;
	runExecutionData?: IRunExecutionData;
	additionalData?: { hooks?: { handlers?: { workflowExecuteAfter?: RunHook[] } } };
}

const unsupported = (what: string): Problem =>
	new Problem(
		`This version of n8n does not tell the node ${what}`,
		'Update n8n-nodes-bctrl, or go back to the n8n version that it worked with',
	);

/** The public API lists the later nodes, but not the outputs that join them. */
export function workflowOf(context: FunctionsBase): Workflow {
	const { workflow } = context as Internals;
	if (workflow?.nodes && workflow.connectionsBySourceNode && workflow.nodeTypes) return workflow;
	throw unsupported('how the nodes are connected');
}

/** What n8n calls in turn when a run ends, of which one saves it. Undefined if n8n has changed. */
export function afterRunHandlers(context: object): RunHook[] | undefined {
	const hooks = (context as Internals).additionalData?.hooks?.handlers?.workflowExecuteAfter;
	return Array.isArray(hooks) ? hooks : undefined;
}

/** The public `onExecutionFinish` tells neither how a run ended, nor that it has paused. */
export function onRunEnd(
	context: IExecuteFunctions,
	{ beforeSaving, afterSaving }: Record<'beforeSaving' | 'afterSaving', RunHook>,
): void {
	const hooks = afterRunHandlers(context);
	if (!hooks) throw unsupported('when a run ends');
	hooks.unshift(beforeSaving);
	hooks.push(afterSaving);
}

/** Takes effect in `beforeSaving`. */
export function markFailed(run: IRun, error: Error): void {
	run.status = 'error';
	run.finished = false;
	// A plain object, as n8n saves its own errors.
	run.data.resultData.error = { ...error, message: error.message } as ExecutionError;
}

/** The nodes that have been given items and have not run on them yet. */
export function pendingNodes({ executionData }: Partial<IRunExecutionData>): string[] {
	const { nodeExecutionStack, waitingExecution } = executionData ?? {};
	if (!nodeExecutionStack || !waitingExecution) throw unsupported('which nodes are still to run');
	return [...nodeExecutionStack.map(({ node }) => node.name), ...Object.keys(waitingExecution)];
}

/** When a run is stopped or its worker is lost, n8n answers 500 before any node can answer. */
export function replaceServerError(context: IWebhookFunctions, status: number, body: object): void {
	const response = context.getResponseObject();
	const { end } = response;
	response.end = (...args: unknown[]) => {
		response.end = end;
		const isError = response.statusCode >= 500 && !response.headersSent;
		return isError ? response.status(status).json(body) : Reflect.apply(end, response, args);
	};
}

/** All that n8n holds of the execution so far. */
export const runStateOf = (context: object): Partial<IRunExecutionData> =>
	(context as Internals).runExecutionData ?? {};

/** The node that n8n's engine is running, with its input. For an older agent's tool, that is the agent. */
export const runningNodeOf = (context: object): IExecuteData =>
	(context as IExecuteFunctions).getExecuteData();

/** The same context, whose credential is read for these items. */
export const withItems = <Context extends object>(
	context: Context,
	items: INodeExecutionData[],
): Context => Object.assign(Object.create(context) as Context, { connectionInputData: items });
