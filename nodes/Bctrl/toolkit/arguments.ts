import { NodeConnectionTypes } from 'n8n-workflow';
import type { IDataObject, ISupplyDataFunctions, JsonObject } from 'n8n-workflow';

import { hashOf } from '../hash';
import { asObject, exactJson } from '../parse/jsonText';
import { quote } from '../parse/scalars';
import { labelled, Problem } from '../problem';
import type { Tool } from '../resources/tool/types';
import { sortFields } from '../resources/toolCall/input';
import { perExecution, type RunContext } from '../run/execution';
import { fitInput } from '../schema/fit';
import { fieldsOf } from '../schema/inputs';
import { mapOf } from '../schema/keywords';
import { modelSchema } from './modelSchema';

/** What a model asks of a tool. */
export interface Request {
	toolInput: unknown;
	/** The model gave other arguments beside `toolInput`. */
	hasStrays: boolean;
	/** Tells the items of one agent apart, where n8n lets us. */
	itemKey?: string;
}

/** AI Agent 3 lays the arguments over its own item, so they are all kept under one name. */
export const argumentsSchema = ({ inputSchema }: Tool): JsonObject => ({
	type: 'object',
	properties: { toolInput: modelSchema(mapOf(inputSchema)) },
	required: ['toolInput'],
});

const agentItems = perExecution(() => ({
	seen: new WeakSet<IDataObject>(),
	keys: new Set<string>(),
	toolInputs: new Set<unknown>(),
}));

/** The same for an agent's item, and for that item with a proper call laid over it. */
const itemKeyOf = (json: IDataObject): string =>
	hashOf({ ...json, toolInput: undefined, tool: undefined, toolCallId: undefined });

/** Notes what the agent's items hold, so that `fromMergedItem` can tell it from what the model sent. */
export function noteAgentItems(context: ISupplyDataFunctions): void {
	const { seen, keys, toolInputs } = agentItems(context);
	for (const { json } of context.getInputData(0, NodeConnectionTypes.Main)) {
		if (seen.has(json)) continue;
		seen.add(json);
		keys.add(itemKeyOf(json));
		toolInputs.add(json.toolInput);
	}
}

export function fromMergedItem(context: RunContext, json: IDataObject): Request {
	const { keys, toolInputs } = agentItems(context);
	const itemKey = itemKeyOf(json);
	return {
		toolInput: toolInputs.has(json.toolInput) ? undefined : json.toolInput,
		// After a Wait, n8n may run a call before it asks for the tools again.
		hasStrays: keys.size > 0 && !keys.has(itemKey),
		itemKey,
	};
}

export const fromArguments = ({ toolInput, ...strays }: IDataObject): Request => ({
	toolInput,
	hasStrays: Object.keys(strays).length > 0,
});

export function assertWellFormed({ toolInput, hasStrays }: Request): void {
	if (toolInput !== undefined && !hasStrays) return;
	throw new Problem(
		'The tool was not called, as its arguments must all be inside "toolInput"',
		'Call it again with { "toolInput": { … } } and nothing beside that. For no arguments, give { "toolInput": {} }',
	);
}

/** Converted and checked as Call's form is. */
export function toInput(toolInput: unknown, tool: Tool): JsonObject {
	const schema = mapOf(tool.inputSchema);
	return labelled('toolInput', () => {
		const { taken, stray } = sortFields(asObject(exactJson(toolInput)), schema);
		if (stray === undefined) return fitInput(taken, schema);
		const fields = [...fieldsOf(schema).keys()].slice(0, 50).map(quote).join(', ');
		throw new Problem(
			`has ${quote(stray)}, which is not an argument of this tool`,
			fields ? `Its arguments are: ${fields}` : 'It takes no arguments',
		);
	});
}
