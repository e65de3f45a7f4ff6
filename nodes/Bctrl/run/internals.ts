/** Every use of n8n's private parts. Each fails plainly where its part is missing. Check this file on a new n8n. */
import {
	NodeHelpers,
	type ExecutionError,
	type FunctionsBase,
	type IDataObject,
	type IExecuteData,
	type IExecuteFunctions,
	type IHookFunctions,
	type INodeExecutionData,
	type IRun,
	type IRunExecutionData,
	type ISourceData,
	type ISupplyDataFunctions,
	type ITaskData,
	type IWebhookFunctions,
	type Workflow,
} from 'n8n-workflow';

import { Problem } from '../problem';

export type RunContext = IExecuteFunctions | ISupplyDataFunctions;
export type TriggerContext = IHookFunctions | IWebhookFunctions;
type RunHook = (run: IRun) => unknown;

interface Internals {
	workflow?: Workflow;
	runExecutionData?: IRunExecutionData;
	additionalData?: {
		hooks?: { handlers?: { workflowExecuteAfter?: RunHook[] } };
		webhookBaseUrl?: string;
		rootExecutionMode?: string;
	};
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

/** Only a trigger's hooks have the public `getNodeWebhookUrl`. */
export function webhookUrlOf(context: IExecuteFunctions): string {
	const base = (context as Internals).additionalData?.webhookBaseUrl;
	if (!base) throw unsupported('its own address');
	return NodeHelpers.getNodeWebhookUrl(base, workflowOf(context).id, context.getNode(), 'webhook');
}

/** Also in a sub-workflow of such a run. */
export const isRunByEditor = (context: IExecuteFunctions): boolean =>
	[context.getMode(), (context as Internals).additionalData?.rootExecutionMode].includes('manual');

const overriding = <T extends object>(object: T, parts: object): T =>
	Object.assign(Object.create(object), parts);

/**
 * What one attached node gives for this `$json`. The public call prepares them all.
 * @param outputs Gets what an app's node returns, before n8n takes the files out.
 */
export async function suppliedBy(
	context: IExecuteFunctions,
	name: string,
	json: IDataObject,
	outputs: unknown[] = [],
) {
	const workflow = workflowOf(context);
	const node = workflow.nodes[name];
	function getByNameAndVersion(type: string, version?: number) {
		const real = workflow.nodeTypes.getByNameAndVersion(type, version);
		async function execute(this: IExecuteFunctions) {
			outputs.push(await real.execute?.call(this));
			return outputs.at(-1);
		}
		return type === node.type ? overriding(real, { execute }) : real;
	}
	const nodeTypes = overriding(workflow.nodeTypes, { getByNameAndVersion });
	const narrowed = overriding(context, {
		workflow: overriding(workflow, { nodeTypes }),
		getConnectedNodes: () => [node],
		connectionInputData: [{ json }],
	});
	const supplied = await narrowed.getInputConnectionData('ai_tool', 0);
	if (Array.isArray(supplied) && supplied.length === 1) return supplied[0];
	throw unsupported("which tools are one node's");
}

/** Whether a sub-node had ordered a pause, after which n8n would run the later nodes. */
export function cancelPause(context: IExecuteFunctions): boolean {
	const state = runStateOf(context);
	return state.waitTill !== undefined && delete state.waitTill;
}

interface RunEnd {
	/** At once on Stop or the workflow's timeout, and in place of the other two. */
	stopped(): unknown;
	/** The run has ended or paused, and can still be changed. */
	beforeSaving: RunHook;
	afterSaving?: RunHook;
}

/** The public `onExecutionFinish` tells neither how a run ended, nor that it has paused. */
export function onRunEnd(
	context: RunContext,
	{ stopped, beforeSaving, afterSaving }: RunEnd,
): void {
	const hooks = (context as Internals).additionalData?.hooks?.handlers?.workflowExecuteAfter;
	const stop = context.getExecutionCancelSignal();
	if (!Array.isArray(hooks) || !stop) throw unsupported('when a run ends');
	context.onExecutionCancellation(stopped);
	hooks.unshift((run) => stop.aborted || beforeSaving(run));
	hooks.push((run) => stop.aborted || afterSaving?.(run));
}

/** The HTTP helper aborts a request on the signal of the context that it is called on. */
export const abortedBy = <T extends object>(context: T, signal?: AbortSignal): T =>
	overriding(context, { getExecutionCancelSignal: () => signal });

/** A hook's context has the method, though its type does not say so. */
export function evaluateInTrigger(context: TriggerContext, text: string): unknown {
	if (!('evaluateExpression' in context)) throw unsupported("the value of a trigger's expression");
	return context.evaluateExpression(text);
}

/** Takes effect in `beforeSaving`. A retry runs the nodes in `again`. */
export function markFailed(run: IRun, error: Error, ...again: IExecuteData[]): void {
	run.data.executionData?.nodeExecutionStack.push(...again);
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
export function runStateOf(context: object): IRunExecutionData {
	const { runExecutionData: state } = context as Internals;
	if (state?.resultData?.runData && state.executionData?.nodeExecutionStack) return state;
	throw unsupported('what the execution has done so far');
}

/** The node that n8n's engine is running, with its input. For a sub-node or an older agent's tool, that is the agent. */
export function runningNode(context: RunContext): IExecuteData {
	const run = (context as Partial<IExecuteFunctions>).getExecuteData?.();
	if (run?.node) return run;
	throw unsupported('which node is running');
}

export const inputOf = ({ data }: IExecuteData): INodeExecutionData[] => data?.main?.[0] ?? [];

/** What AI Agent 3 has asked of a tool. */
interface AgentRequest {
	agent: IExecuteData;
	/** Of the agent's item that asks. */
	index: number;
	/** The model's arguments, and for a toolkit the name of the `tool`. */
	input: IDataObject;
}

/** The request that this run of a node answers, if any. The agent waits on the run's stack with it. */
export function agentRequest(context: RunContext): AgentRequest | undefined {
	const running = runningNode(context);
	const waiting = runStateOf(context).executionData?.nodeExecutionStack ?? [];
	function requestFor({ node, runIndex }: IExecuteData): AgentRequest | undefined {
		for (const agent of waiting) {
			const { action } =
				agent.metadata?.subNodeExecutionData?.actions.find(
					(each) => each.nodeName === node.name && each.runIndex === runIndex,
				) ?? {};
			if (!action) continue;
			const { itemIndex: index = 0 } = (action.metadata ?? {}) as { itemIndex?: number };
			// The agent may be another agent's tool.
			return { agent, index, ...requestFor(agent), input: action.input };
		}
		return undefined;
	}
	const request = requestFor(running);
	// The engine marks each node that an agent has asked for.
	if (request || !running.node.rewireOutputLogTo || context.isToolExecution()) return request;
	throw unsupported('what the agent has asked for');
}

/**
 * AI Agent 3 runs a tool on its own item with the model's arguments laid over it, and paired with the
 * wrong item. This puts the asking item back, for `$json` and `$('Node').item`. `$fromAI` reads from elsewhere.
 */
export function restoreAgentItem(context: IExecuteFunctions): void {
	const request = context.isToolExecution() ? undefined : agentRequest(context);
	if (!request) return;
	const [item] = context.getInputData();
	item.json = inputOf(request.agent)[request.index].json;
	const sourceOverwrite = sourceOf(context, request);
	item.pairedItem = sourceOverwrite && { item: request.index, sourceOverwrite };
}

/** After the agent's first turn, n8n has forgotten the run and the output that its items came from. */
function sourceOf(context: RunContext, { agent, index }: AgentRequest): ISourceData | undefined {
	const previousNode = agent.source?.main[0]?.previousNode ?? '';
	const { json } = inputOf(agent)[index];
	const outputIn = ({ data }: ITaskData) =>
		data?.main?.findIndex((items) => items?.[index]?.json === json) ?? -1;
	const runs = runStateOf(context).resultData.runData[previousNode] ?? [];
	const previousNodeRun = runs.findLastIndex((run) => outputIn(run) >= 0);
	if (previousNodeRun < 0) return undefined;
	return { previousNode, previousNodeRun, previousNodeOutput: outputIn(runs[previousNodeRun]) };
}
