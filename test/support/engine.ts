import {
	ExecutionLifecycleHooks,
	LoadOptionsContext,
	PackageDirectoryLoader,
	WorkflowExecute,
} from 'n8n-core';
import { parse, stringify } from 'flatted';
import { createRunExecutionData, NodeHelpers, Workflow } from 'n8n-workflow';

import { ROOT } from '../../harness/n8n/cache';
import { StandIn } from '../../harness/stand-in';
import type { Json } from '../../harness/stand-in/state';
import { graph } from './graph';

const loader = new PackageDirectoryLoader(ROOT);
export const loaded = loader.loadAll();

const passOn = {
	description: { name: 'passOn', version: 1, inputs: ['main'], outputs: ['main'], properties: [] },
	async execute(this: Json) {
		return [this.getInputData()];
	},
};

/** Gives the outputs that it is told to, whatever its input. */
const source = {
	description: {
		...passOn.description,
		name: 'source',
		properties: [
			{ name: 'outputs', type: 'json', default: [] },
			{ name: 'note', type: 'string', default: '' },
			{ name: 'returnAll', type: 'boolean', default: true },
			{
				name: 'limit',
				type: 'number',
				default: 50,
				displayOptions: { show: { returnAll: [false] } },
			},
		],
	},
	async execute(this: Json) {
		const { outputs } = this.getNode().parameters;
		return outputs.map((items) => items.map((json) => ({ json, pairedItem: { item: 0 } })));
	},
};

export const nodeTypes: Json = {
	getByNameAndVersion: (type: string) =>
		// n8n derives the agent variant from the same class.
		({ passOn, source })[type] ?? loader.getNode(type.split('.')[1].replace(/Tool$/, '')).type,
};

/** Where n8n resolves a credential for the editor and for triggers. */
function withoutItems(): Workflow {
	const nodes: Json = [{ name: 'Start', type: 'passOn', typeVersion: 1, parameters: {} }];
	return new Workflow({ nodes, connections: {}, nodeTypes, active: false });
}

/** What the n8n server provides to n8n-core: here, one credential and no database. */
export function additionalData(credential: Json, workflowData: Json): Json {
	const credentialType: Json = loader.getCredential('bctrlApi').type;
	return {
		executionId: '1',
		currentNodeExecutionIndex: 0,
		hooks: new ExecutionLifecycleHooks('trigger', '1', workflowData),
		webhookWaitingBaseUrl: 'http://127.0.0.1/webhook-waiting',
		formWaitingBaseUrl: 'http://127.0.0.1/form-waiting',
		credentialReads: 0,
		credentialsHelper: {
			async getDecrypted(data, _node, _type, mode, executeData, _raw, item) {
				data.credentialReads++;
				const stored = NodeHelpers.getNodeParameters(
					...([credentialType.properties, credential, true, false, null, null] as const),
				);
				if (!item) {
					const { expression, nodes } = withoutItems();
					return expression.getComplexParameterValue(nodes.Start, stored as Json, mode, {});
				}
				const { workflow, runExecutionData, runIndex, itemIndex, node, connectionInputData } = item;
				return workflow.expression.getParameterValue(
					...[stored, runExecutionData, runIndex, itemIndex, node.name, connectionInputData],
					...[mode, {}, executeData],
				);
			},
			authenticate: async (data, _type, request) =>
				await credentialType.authenticate(data, request),
			preAuthentication: async () => undefined,
			getParentTypes: () => [],
			isCredentialUsableByNode: () => true,
		},
	};
}

/** As n8n loads a failed execution, to retry it with the workflow as it is saved now. */
export function forRetry(saved: Json, workflow: Workflow, node = 'BCTRL'): Json {
	const execution = parse(stringify(saved));
	delete execution.resultData.error;
	execution.resultData.runData[node].pop();
	execution.executionData.nodeExecutionStack[0].node = workflow.nodes[node];
	return execution;
}

interface RunOptions {
	items?: Json[];
	/** The binary data of each item. */
	binary?: Json[];
	/** Settings of the node, such as `onError`. */
	node?: Json;
	credential?: Json;
	/** Other nodes by name, each of ours unless it has a type, and how all are linked, as "Start>Rows". */
	canvas?: { nodes: Json; links: string[] };
	/** Runs the node this many times over, as a loop does. */
	rounds?: number;
	/** "manual" for a run from the editor. */
	mode?: 'manual';
	/** Resolves when the user presses Stop. */
	stopWhen?: Promise<unknown>;
	/** The saved data of a failed execution, to retry as n8n's Retry button does. */
	retryOf?: Json;
	/** What the workflow keeps from one execution to the next. */
	staticData?: Json;
}

export const ERROR_OUTPUT = { onError: 'continueErrorOutput' };
export const CONTINUE = { onError: 'continueRegularOutput' };
export const FOR_MODEL = { type: 'n8n-nodes-bctrl.bctrlTool' };
export const RETRY = { retryOnFail: true, maxTries: 3, waitBetweenTries: 1 };

/** The built package in n8n-core's engine, facing a stand-in. */
export class Engine {
	constructor(
		readonly api: StandIn,
		/** What differs from the stand-in's own credential. */
		private readonly credential: Json = {},
	) {}

	async run(parameters: Json, options: RunOptions = {}) {
		const { workflow, data } = await this.prepare(parameters, options);
		const items = (options.items ?? [{}]).map((json, at) => ({
			json,
			binary: options.binary?.[at],
		}));
		const start = { node: workflow.nodes.Start, data: { main: [items] }, source: null };
		const execution = options.retryOf
			? forRetry(options.retryOf, workflow)
			: createRunExecutionData({ executionData: { nodeExecutionStack: [start] } });
		const mode = options.retryOf ? 'retry' : (options.mode ?? 'trigger');
		const running = new WorkflowExecute(data, mode, execution).processRunExecutionData(workflow);
		options.stopWhen?.then(() => running.cancel());

		const { status, data: saved } = await running;
		const [main = [], errors = []] = saved.resultData.runData.BCTRL?.at(-1)?.data?.main ?? [];
		return {
			status,
			saved,
			credentialReads: data.credentialReads as number,
			error: saved.resultData.error as Json,
			hints: (saved.resultData.runData.BCTRL?.at(-1)?.hints ?? []).map(({ message }) => message),
			items: (main ?? []) as Json[],
			output: (main ?? []).map(({ json }) => json) as Json[],
			errorItems: (errors ?? []) as Json[],
		};
	}

	/** Runs the node and expects it to succeed. */
	async output(parameters: Json, options?: RunOptions): Promise<Json[]> {
		const { error, output } = await this.run(parameters, options);
		if (error) throw new Error(`${error.message} ${error.description}`);
		return output;
	}

	/** Runs the node, expects it to fail, and gives all that the user reads. */
	async failure(parameters: Json, options?: RunOptions): Promise<string> {
		const { error } = await this.run(parameters, options);
		if (!error) throw new Error('The node did not fail');
		return `${error.message} ${error.description}`;
	}

	/** Calls a picker or the mapper as the editor does. */
	async load(method: string, parameters: Json, ...args: Json[]): Promise<Json> {
		const { workflow, data } = await this.prepare(parameters, {});
		const node = workflow.nodes.BCTRL;
		data.currentNodeParameters = node.parameters;
		const { methods } = nodeTypes.getByNameAndVersion(node.type);
		const context = new LoadOptionsContext(workflow, node, data, 'parameters');
		return await Object.assign({}, ...Object.values(methods))[method].call(context, ...args);
	}

	private async prepare(
		parameters: Json,
		{ node, credential, canvas, rounds = 1, staticData }: RunOptions,
	) {
		await loaded;
		const common = { typeVersion: 1, position: [0, 0] };
		const credentials = { bctrlApi: { id: '1', name: 'BCTRL' } };
		const nodes: Json = [
			{ ...common, id: 'a', name: 'Start', type: 'passOn', parameters: {} },
			{
				...common,
				id: 'b',
				name: 'BCTRL',
				type: 'n8n-nodes-bctrl.bctrl',
				parameters,
				credentials,
				...node,
			},
		];
		for (const [name, other] of Object.entries<Json>(canvas?.nodes ?? {})) {
			nodes.push({ ...common, id: name, name, type: nodes[1].type, credentials, ...other });
		}
		const { connections } = graph(nodes, ...(canvas?.links ?? Array(rounds).fill('Start>BCTRL')));
		const settings = { executionOrder: 'v1' as const };
		const workflow = new Workflow({
			id: '1',
			nodes,
			connections,
			nodeTypes,
			settings,
			active: false,
			staticData,
		});
		const data = additionalData(
			{ ...this.api.credential, ...this.credential, ...credential },
			{ nodes, connections },
		);
		return { workflow, data };
	}
}

const started: StandIn[] = [];

afterAll(async () => await Promise.all(started.map((api) => api.close())));

/** Each test has a stand-in of its own, so that tests that wait can run side by side. */
export async function setUp(options?: Parameters<typeof StandIn.start>[0]) {
	const api = await StandIn.start(options);
	started.push(api);
	const engine = new Engine(api);
	// The node now remembers the default Space, so tests see only the requests of their own work.
	await engine.output({ operation: 'getAll', limit: 1 });
	Object.assign(api, { requests: [], mostInFlight: 0 });
	return { api, engine };
}
