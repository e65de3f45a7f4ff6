import type { IExecuteFunctions, IRun } from 'n8n-workflow';

import type { Client } from '../http/client';
import { oncePerObject, remembered } from '../memo';
import { asHtml, listed } from '../problem';
import { onRunEnd, type RunContext } from './internals';

/** A run of a node, with the client of one of its items. */
export interface Caller {
	context: RunContext;
	client: Client;
}

/** False under MCP Server Trigger, which calls its tools outside of n8n's engine. */
export const isInExecution = (context: RunContext): boolean =>
	context.getExecutionCancelSignal() !== undefined || !context.isToolExecution();

export const isStopped = (context: RunContext): boolean =>
	context.getExecutionCancelSignal()?.aborted ?? false;

const hintsOf = oncePerObject<IExecuteFunctions, Set<string>>(() => new Set());

/** Shows a text above the node's output, once however many items give it. */
export function showHint(context: IExecuteFunctions, text: string, type?: 'warning'): void {
	if (hintsOf(context).has(text)) return;
	hintsOf(context).add(text);
	context.addExecutionHints({ message: asHtml(text), type, location: 'outputPane' });
}

/** Something at BCTRL that the execution has to end. */
export interface Running {
	caller: Caller;
	/** What a message calls it. */
	name(): string;
	/** A call or a task. Only Stop ends it, so that after a failure a retry can go on waiting. */
	endsByItself?: boolean;
	end(client: Client): Promise<void>;
	/** The execution has paused. It may go on in another process, which knows nothing of this. */
	onPause?(): void;
}

/** What the nodes of one execution share, in memory. */
class Execution {
	readonly running = new Set<Running>();
	/** Its `BrowserUse` of each browser, by ID. */
	readonly browsers = new Map<string, unknown>();
	private readonly results = new Map<string, Promise<unknown>>();

	constructor(private readonly context: RunContext) {
		if (!isInExecution(context)) return;
		onRunEnd(context, {
			stopped: () => this.cleanUp(),
			beforeSaving: async (run) => {
				if (run.status !== 'waiting') await this.cleanUp(run);
				else for (const each of this.running) each.onPause?.();
			},
		});
	}

	/** Does the work once for each key. Work that fails is done anew the next time. */
	async once<T>(key: unknown[], work: () => Promise<T>): Promise<T> {
		const text = JSON.stringify(key);
		return (await remembered(this.results, text, work).catch((error: unknown) => {
			this.results.delete(text);
			throw error;
		})) as T;
	}

	/** Ends what still runs, and sits out an outage of a minute for it. Warns of what is left. */
	async cleanUp(run?: IRun): Promise<void> {
		const due = [...this.running].filter((each) => !each.endsByItself || isStopped(this.context));
		const cleanUpClient = oncePerObject((client: Client) => client.forCleanUp());
		const left = new Map<Running, string>();
		const end = async (each: Running): Promise<void> => {
			this.running.delete(each);
			const client = cleanUpClient(each.caller.client);
			await each.end(client).catch(({ message }: Error) => left.set(each, message));
		};
		await Promise.all(due.map(end));
		if (left.size === 0) return;

		const [[{ caller }, reason]] = left;
		const names = listed([...left.keys()].map((each) => each.name()));
		const message = `Could not be ended, and may run at BCTRL until its timeout: ${names}. The reason: ${reason}`;
		caller.context.logger.warn(message);
		const nodeRun = run?.data.resultData.runData[caller.context.getNode().name]?.at(-1);
		if (nodeRun) (nodeRun.hints ??= []).push({ message, type: 'warning' });
	}
}

/** By Stop signal, which all nodes of an execution have in common. */
const executions = new WeakMap<object, Execution>();

export const executionOf = (context: RunContext): Execution =>
	remembered(
		executions,
		context.getExecutionCancelSignal() ?? context,
		() => new Execution(context),
	);
