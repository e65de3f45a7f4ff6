import express, { type Request, type Response } from 'express';
import { DataDeduplicationService, HookContext, WebhookContext, WorkflowExecute } from 'n8n-core';
import * as n8nWorkflow from 'n8n-workflow';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';

import { ROOT } from '../../harness/n8n/cache';
import type { StandIn } from '../../harness/stand-in';
import type { Json } from '../../harness/stand-in/state';
import { additionalData, loaded, setUp } from './engine';

/** Gives the items that its parameters list for each output. One more list than `outputs` is like a Filter's discards. */
export const step = (
	name: string,
	gives: Json[][],
	{ outputs = gives.length, options = {}, ...settings }: Json = {},
) => ({
	name,
	type: 'step',
	// So that a step can bear the type of any real node.
	typeVersion: outputs,
	parameters: { gives: JSON.stringify(gives), options },
	...settings,
});

export const stepType = (outputs: number) => ({
	description: {
		name: 'step',
		version: 1,
		inputs: ['main'],
		outputs: Array(outputs).fill('main'),
		// For a step that bears the type of Loop Over Items.
		outputNames: ['done', 'loop'],
		properties: [
			{ name: 'gives', type: 'string', default: '' },
			{ name: 'options', type: 'json', default: {} },
		],
	},
	async execute(this: Json) {
		const { parameters, throws, pauses } = this.getNode();
		if (throws) throw new Error(throws);
		if (pauses) await this.putExecutionToWait(new Date(Date.now() + 3_600_000));
		return JSON.parse(parameters.gives).map((items) =>
			items.map(({ binary, ...json }) => ({ json, binary })),
		);
	},
});

/** The server's table of values already seen. */
const seen = new Set<string>();
void DataDeduplicationService.init({
	async checkProcessedAndRecord([value], _scope, { node }) {
		const key = `${node.id}/${value}`;
		const isNew = !seen.has(key);
		seen.add(key);
		return { new: isNew ? [value] : [], processed: isNew ? [] : [value] };
	},
} as Json);

/** The built triggers as a new process would load them, with nothing in memory. */
function loadTriggers(): Json {
	let exported: Json;
	jest.doMock('n8n-workflow', () => n8nWorkflow);
	jest.isolateModules(() => (exported = jest.requireActual(ROOT)));
	return {
		'n8n-nodes-bctrl.bctrlToolTrigger': new exported.BctrlToolTrigger(),
		'n8n-nodes-bctrl.bctrlTrigger': new exported.BctrlTrigger(),
	};
}

const servers: Server[] = [];
afterAll(() => servers.forEach((server) => server.close()));

/** Serves one workflow, whose first node is a trigger, on n8n-core's contexts and engine, in the order that n8n's server uses. */
export class TriggerHost {
	/** As in n8n's database. */
	staticData: Json = {};
	runs: Json[] = [];
	/** Runs before the engine does, and may break what the server gives it. */
	beforeRun: (data: Json) => void = () => {};

	/** The type of every node but the trigger, by its number of outputs. */
	stepType: (outputs: number) => Json = stepType;

	private origin = '';
	private triggers = loadTriggers();
	private published?: Json;

	private constructor(
		readonly api: StandIn,
		readonly draft: Json,
	) {}

	static async start(draft: Json): Promise<TriggerHost> {
		await loaded;
		const host = new TriggerHost((await setUp()).api, draft);
		const server = express()
			.use(express.raw({ type: () => true }))
			.use(async (request, response) => await host.handle(request, response))
			.listen(0, '127.0.0.1');
		servers.push(server);
		await once(server, 'listening');
		host.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
		host.trigger.credentials = { bctrlApi: { id: '1', name: 'BCTRL' } };
		return host;
	}

	get trigger(): Json {
		return this.draft.nodes[0];
	}

	get url(): string {
		return `${this.origin}/webhook/${this.trigger.webhookId}/webhook`;
	}

	restart(): void {
		this.triggers = loadTriggers();
	}

	async publish(parameters: Json = {}, name = this.trigger.name): Promise<void> {
		await this.unpublish();
		Object.assign(this.trigger, {
			name,
			parameters: { ...this.trigger.parameters, ...parameters },
		});
		this.published = structuredClone(this.draft);
		await this.register();
	}

	async unpublish(): Promise<void> {
		if (this.published) await this.hook('delete');
		this.published = undefined;
	}

	/** n8n may also do this alone, when it starts. */
	async register(): Promise<void> {
		if (!(await this.hook('checkExists'))) await this.hook('create');
	}

	private async hook(method: 'checkExists' | 'create' | 'delete'): Promise<boolean> {
		const { workflow, node, data, type } = this.prepare();
		const context = new HookContext(workflow, node, data, 'trigger', 'update');
		const result = await type.webhookMethods.default[method].call(context);
		this.staticData = JSON.parse(JSON.stringify(workflow.staticData));
		return result;
	}

	private async handle(request: Request, response: Response) {
		const { workflow, node, data, type } = this.prepare();
		data.httpRequest = Object.assign(request, { rawBody: request.body });
		data.httpResponse = response;
		const context = new WebhookContext(workflow, node, data, 'webhook', {} as Json, [], null);
		const { workflowData, webhookResponse } = await type.webhook.call(context);
		if (webhookResponse) response.json(webhookResponse);
		if (!workflowData) return;

		let reply: Json = { statusCode: 200, body: '' };
		data.hooks.addHandler('sendResponse', (sent) => (reply = sent));
		this.beforeRun(data);
		const start = { node, data: { main: workflowData }, source: null };
		const execution = n8nWorkflow.createRunExecutionData({
			executionData: { nodeExecutionStack: [start] },
		});
		const run = await new WorkflowExecute(data, 'webhook', execution).processRunExecutionData(
			workflow,
		);
		this.runs.push({
			...run.data.resultData,
			status: run.status,
			changedStaticData: workflow.staticData.__dataChanged,
		});
		response.status(reply.statusCode).end(reply.body);
	}

	private prepare() {
		const { nodes, connections, settings } = structuredClone(this.published);
		const nodeTypes: Json = {
			getByNameAndVersion: (type: string, version: number) =>
				this.triggers[type] ?? this.stepType(version),
		};
		const staticData = JSON.parse(JSON.stringify(this.staticData));
		const workflow = new n8nWorkflow.Workflow({
			id: '1',
			nodes,
			connections,
			nodeTypes,
			settings,
			staticData,
			active: true,
		});
		const node = workflow.nodes[nodes[0].name];
		const data = {
			...additionalData(this.api.credential, this.published),
			webhookBaseUrl: `${this.origin}/webhook`,
		};
		return { workflow, node, data, type: this.triggers[node.type] };
	}
}
