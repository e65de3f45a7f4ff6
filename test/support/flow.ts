import { WorkflowExecute } from 'n8n-core';
import { createRunExecutionData, Workflow } from 'n8n-workflow';

import type { StandIn } from '../../harness/stand-in';
import type { Json } from '../../harness/stand-in/state';
import { additionalData, forRetry, nodeTypes } from './engine';

/** A BCTRL node's parameters, with its settings under `node`. Or a function that gives an item's new fields. */
export type Step = Json | ((json: Json, context: Json) => Json | Promise<Json>);

const mapping = (map: Json) => ({
	description: { name: 'map', version: 1, inputs: ['main'], outputs: ['main'], properties: [] },
	async execute(this: Json) {
		const mapped = async ({ json }, item) => ({
			json: await map(json, this),
			pairedItem: { item },
		});
		return [await Promise.all(this.getInputData().map(mapped))];
	},
});

interface Options {
	items?: Json[];
	/** Runs up to this node only, as the editor's "Execute step" does. */
	upTo?: string;
	retryOf?: Json;
	mode?: 'manual';
}

/** Runs a chain of nodes in n8n-core's engine. They are named N1, N2 and so on. */
export async function runFlow(
	api: StandIn,
	steps: Step[],
	{ items = [{}], upTo, retryOf, mode: given }: Options = {},
) {
	const all = [(json) => json, ...steps];
	const credentials = { bctrlApi: { id: '1', name: 'BCTRL' } };
	const nodes: Json = all.map((step, at) => ({
		...{ id: `${at}`, name: `N${at}`, typeVersion: 1, position: [0, 0] },
		...(typeof step === 'function'
			? { type: `${at}`, parameters: {} }
			: { type: 'n8n-nodes-bctrl.bctrl', parameters: step, credentials, ...step.node }),
	}));
	const connections: Json = Object.fromEntries(
		steps.map((_step, at) => [
			`N${at}`,
			{ main: [[{ node: `N${at + 1}`, type: 'main', index: 0 }]] },
		]),
	);
	const types: Json = {
		getByNameAndVersion: (type) =>
			type in all ? mapping(all[type]) : nodeTypes.getByNameAndVersion(type),
	};
	const settings = { executionOrder: 'v1' as const };
	const workflow = new Workflow({
		id: '1',
		nodes,
		connections,
		nodeTypes: types,
		settings,
		active: false,
	});

	const start = {
		node: workflow.nodes.N0,
		data: { main: [items.map((json) => ({ json }))] },
		source: null,
	};
	const execution = retryOf
		? forRetry(retryOf, workflow, retryOf.resultData.lastNodeExecuted)
		: createRunExecutionData({
				startData: upTo ? { destinationNode: { nodeName: upTo, mode: 'inclusive' } } : {},
				executionData: { nodeExecutionStack: [start] },
			});
	const data = additionalData(api.credential, { nodes, connections });
	const mode = retryOf ? 'retry' : upTo ? 'manual' : (given ?? 'trigger');
	const { status, data: saved } = await new WorkflowExecute(
		data,
		mode,
		execution,
	).processRunExecutionData(workflow);

	const { error, runData }: Json = saved.resultData;
	const outputOf = (name: string): Json[] =>
		(runData[name]?.at(-1).data?.main[0] ?? []).map(({ json }) => json);
	return {
		...{ status, saved, outputOf },
		output: outputOf(`N${steps.length}`),
		failure: error && `${error.message} ${error.description}`,
		hints: Object.values<Json>(runData).flatMap((runs) => runs.flatMap(({ hints = [] }) => hints)),
	};
}
