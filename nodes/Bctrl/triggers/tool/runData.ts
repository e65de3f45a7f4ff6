import type { INodeExecutionData, IRunData } from 'n8n-workflow';

import type { Canvas, Output } from './canvas';

/** What the nodes of a canvas did in one run. A node in a loop, or after two branches, runs several times. */
export class RunData {
	constructor(
		private readonly canvas: Canvas,
		private readonly runs: IRunData,
	) {}

	hasRun(name: string): boolean {
		return this.runs[name]?.length > 0;
	}

	itemsAt(name: string, outputs: Output[]): INodeExecutionData[] {
		return (this.runs[name] ?? []).flatMap(({ data }) =>
			outputs.flatMap(({ index }) => data?.main?.[index] ?? []),
		);
	}

	gaveNoItem(name: string): boolean {
		return this.hasRun(name) && this.itemsAt(name, this.canvas.outputs(name)).length === 0;
	}

	endedWithoutItems(name: string): boolean {
		const main = this.runs[name]?.at(-1)?.data?.main;
		return (
			main !== undefined && !this.canvas.outputs(name).some(({ index }) => main[index]?.length)
		);
	}

	/** If it is set to continue, n8n then passes its input on through the first output, even beside an error output. */
	hasThrown(name: string): boolean {
		return this.runs[name]?.some(({ error }) => error) ?? false;
	}

	hasUsedErrorOutput(name: string): boolean {
		return this.itemsAt(name, this.canvas.errorOutputs(name)).length > 0;
	}

	/** It, or a node of the sub-workflow that it runs, is set to continue and has given an error in place of an item. */
	hasPassedOnError(name: string): boolean {
		const { onError, continueOnFail, parameters } = this.canvas.node(name);
		if (onError !== 'continueRegularOutput' && !continueOnFail && !parameters.workflowId)
			return false;
		return this.itemsAt(name, this.canvas.regularOutputs(name)).some(({ json }) => json.error);
	}

	/** For any item, however the node reports that. */
	hasFailed(name: string): boolean {
		return this.hasThrown(name) || this.hasUsedErrorOutput(name) || this.hasPassedOnError(name);
	}
}
