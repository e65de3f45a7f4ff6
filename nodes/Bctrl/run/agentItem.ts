import type { IDataObject, IExecuteData, IExecuteFunctions, IRunExecutionData } from 'n8n-workflow';

/**
 * AI Agent 3 runs a tool on its own item with the model's arguments laid over it, whatever their names.
 * This puts the agent's item back, so that `$json` is beyond the model's reach, as under older agents.
 * `$fromAI` reads the arguments from elsewhere.
 */
export function restoreAgentItem(context: IExecuteFunctions): void {
	// No method of the context tells which item of which agent is asking.
	const { executionData } = (context as unknown as { runExecutionData: IRunExecutionData })
		.runExecutionData;
	const waiting = executionData?.nodeExecutionStack ?? [];
	const json = askingItem(waiting, context.getExecuteData());
	if (json) context.getInputData()[0].json = json;
}

/** The item for which a waiting agent asked for this run of a node. */
function askingItem(
	waiting: IExecuteData[],
	{ node, runIndex }: IExecuteData,
): IDataObject | undefined {
	for (const agent of waiting) {
		const request = agent.metadata?.subNodeExecutionData?.actions.find(
			(each) => each.nodeName === node.name && each.runIndex === runIndex,
		);
		if (!request) continue;
		const { itemIndex = 0 } = (request.action.metadata ?? {}) as { itemIndex?: number };
		// The agent may be another agent's tool.
		return askingItem(waiting, agent) ?? agent.data.main[0]?.[itemIndex]?.json;
	}
	return undefined;
}
