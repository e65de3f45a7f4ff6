import { dedupe, NodeConnectionTypes, NodeHelpers, type INode, type Workflow } from 'n8n-workflow';

/** One of a node's outputs on the canvas. A Filter's discards have none. */
export interface Output {
	index: number;
	/** `loop` is the one by which Loop Over Items starts a round. */
	kind: 'regular' | 'loop' | 'error';
	/** The names of the nodes that it is connected to. */
	targets: string[];
}

export const targetsOf = (outputs: Output[]): string[] =>
	dedupe(outputs.flatMap(({ targets }) => targets));

/** The nodes that items can reach from the trigger, joined as if the deactivated ones were not there. */
export class Canvas {
	private readonly outputsByName = new Map<string, Output[]>();

	constructor(
		private readonly workflow: Workflow,
		trigger: string,
	) {
		// A set's loop also visits what is added during it.
		const names = new Set([trigger]);
		for (const name of names) {
			this.outputsByName.set(name, this.readOutputs(name));
			for (const target of targetsOf(this.outputs(name))) names.add(target);
		}
	}

	/** The trigger first, and then by distance from it. */
	get names(): string[] {
		return [...this.outputsByName.keys()];
	}

	node(name: string): INode {
		return this.workflow.nodes[name];
	}

	outputs(name: string, kind?: Output['kind']): Output[] {
		return (this.outputsByName.get(name) ?? []).filter((each) => !kind || each.kind === kind);
	}

	successOutputs(name: string): Output[] {
		return this.outputs(name).filter(({ kind }) => kind !== 'error');
	}

	/** These nodes and all that come after them. */
	from(names: string[], outputsOf = (name: string) => this.outputs(name)): Set<string> {
		const reached = new Set(names);
		for (const name of reached) for (const next of targetsOf(outputsOf(name))) reached.add(next);
		return reached;
	}

	/** Whether any of the first nodes is one of the second, or comes before one. */
	leadsTo(names: string[], goals: string[]): boolean {
		const reached = this.from(names);
		return goals.some((goal) => reached.has(goal));
	}

	private readOutputs(name: string): Output[] {
		const node = this.node(name);
		const { description } = this.workflow.nodeTypes.getByNameAndVersion(
			node.type,
			node.typeVersion,
		);
		const isLoop = node.type === 'n8n-nodes-base.splitInBatches';
		const loopIndex = isLoop ? description.outputNames?.indexOf('loop') : undefined;
		return NodeHelpers.getNodeOutputs(this.workflow, node, description)
			.map((each) => (typeof each === 'string' ? { type: each, category: undefined } : each))
			.filter(({ type }) => type === NodeConnectionTypes.Main)
			.map(({ category }, index) => ({
				index,
				kind: category === 'error' ? 'error' : index === loopIndex ? 'loop' : 'regular',
				targets: this.activeTargets(name, index),
			}));
	}

	/** A deactivated node passes its first input on to its first output. */
	private activeTargets(name: string, output: number): string[] {
		const leaving = (from: string, at: number) =>
			this.workflow.connectionsBySourceNode[from]?.main?.[at] ?? [];
		const connections = new Set(leaving(name, output));
		for (const { node, index } of connections) {
			if (!this.node(node)?.disabled || index > 0) continue;
			for (const next of leaving(node, 0)) connections.add(next);
		}
		const names = [...connections].map(({ node }) => node);
		return names.filter((target) => this.node(target) && !this.node(target).disabled);
	}
}
