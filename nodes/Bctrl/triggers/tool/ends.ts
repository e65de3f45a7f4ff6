import { NodeConnectionTypes, NodeHelpers } from 'n8n-workflow';
import type { INodeExecutionData, ITaskData, Workflow } from 'n8n-workflow';

/** One of a node's outputs on the canvas. A Filter's discards have none. */
interface Output {
	index: number;
	isError: boolean;
	/** The names of the nodes that it is connected to. */
	targets: string[];
}

function outputsOf(workflow: Workflow, name: string): Output[] {
	const node = workflow.nodes[name];
	const { description } = workflow.nodeTypes.getByNameAndVersion(node.type, node.typeVersion);
	const connections = workflow.connectionsBySourceNode[name]?.main ?? [];
	return NodeHelpers.getNodeOutputs(workflow, node, description)
		.map((output) => (typeof output === 'string' ? { type: output, category: undefined } : output))
		.filter(({ type }) => type === NodeConnectionTypes.Main)
		.map(({ category }, index) => ({
			index,
			isError: category === 'error',
			targets: (connections[index] ?? []).map((connection) => connection.node),
		}));
}

const regularOutputs = (workflow: Workflow, name: string): Output[] =>
	outputsOf(workflow, name).filter(({ isError }) => !isError);

const isUnconnected = ({ targets }: Output): boolean => targets.length === 0;

/** Where a workflow ends: each output of a node with nothing after it, or an unconnected first one. */
export function endOutputs(workflow: Workflow, name: string): Output[] {
	const outputs = regularOutputs(workflow, name);
	return outputs.every(isUnconnected) ? outputs : outputs.slice(0, 1).filter(isUnconnected);
}

/** For a node that is named as the result. A loop gives its items once when done, not once more for each round. */
export function resultOutputs(workflow: Workflow, name: string): Output[] {
	const outputs = regularOutputs(workflow, name);
	const earlier = new Set([name, ...workflow.getParentNodes(name)]);
	const leaving = outputs.filter(({ targets }) => !targets.some((target) => earlier.has(target)));
	return leaving.length > 0 ? leaving : outputs;
}

export const unhandledErrorOutputs = (workflow: Workflow, name: string): Output[] =>
	outputsOf(workflow, name).filter((output) => output.isError && isUnconnected(output));

/** A node in a loop, or after two branches, runs several times. */
export const itemsAt = (outputs: Output[], runs: ITaskData[] = []): INodeExecutionData[] =>
	runs.flatMap(({ data }) => outputs.flatMap(({ index }) => data?.main?.[index] ?? []));
