import type { IDataObject, INodeProperties } from 'n8n-workflow';

import { empty, identifier, oneOf, quote, setOf, type Parser } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Item } from '../../run/operation';
import { isIdOf, type Reference } from '../../run/reference';
import { someToolsField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import type { Agent } from './routes';
import { MAX_TOOLS, TOOL_ACTIONS, type ToolChange } from './toolSet';

const actionField: INodeProperties = {
	displayName: 'Action',
	name: 'toolAction',
	type: 'options',
	default: 'add',
	options: [
		{ name: 'Add', value: 'add', description: 'Give the Agent these tools, and keep its others' },
		{ name: 'Remove', value: 'remove', description: 'Take these tools from the Agent' },
		{
			name: 'Replace All',
			value: 'replace',
			description: 'Leave the Agent with the tools of all input items, and no others',
		},
	],
};

const toolsField: INodeProperties = {
	...someToolsField,
	hint: 'To take the tools of a Sync, use the expression {{ $json.name }}',
};

export const toolChoiceFields = [actionField, toolsField];

const ONLY_A_PLAN = "This item is only a plan. Turn off 'Dry Run' in the Sync before this node";

const someRefs: Parser<string[]> = (value) => {
	const refs = setOf(identifier)(value);
	if (refs.length === 0) throw empty();
	// Each tool may be there by name and by ID.
	if (refs.length <= 2 * MAX_TOOLS) return refs;
	throw new Problem(`holds ${refs.length} tools`, `An Agent can have at most ${MAX_TOOLS}`);
};

/** Reads what an item asks for. Its tools are looked up later, so that all items can share reads. */
export function readToolChoice(
	{ values, json, client }: Item,
	{ spaceId: space }: Agent,
): () => Promise<ToolChange[]> {
	const action = values.read(actionField, oneOf(TOOL_ACTIONS));
	const tools = values
		.read(toolsField, someRefs)
		.map((ref): Reference => ({ space, ref, isName: !isIdOf('tool', ref) }));
	for (const tool of tools) toolReader(client).want(tool);

	async function changeOf(tool: Reference): Promise<ToolChange> {
		const { ref, isName } = tool;
		if (isDeletionOf(ref, json)) return deletedBySync(json);
		const found = await toolReader(client).findAny(tool);
		if (found) return { action, id: found.id, name: found.name };
		// An Agent may go on listing a tool that was deleted.
		if (action === 'remove' && !isName) return { action, id: ref, name: ref };
		throw new Problem(
			`'${toolsField.displayName}' holds ${quote(ref)}, and the Agent's Space has no such tool`,
			json.dryRun
				? ONLY_A_PLAN
				: 'Check its spelling. If a workflow serves it, publish that one first',
		);
	}
	return async () => await Promise.all(tools.map(changeOf));
}

const isDeletionOf = (ref: string, { action, dryRun, id, name }: IDataObject): boolean =>
	action === 'deleted' && typeof dryRun === 'boolean' && [id, name].includes(ref);

/** A tool that Sync reports as deleted can only be taken away, whatever the action. */
function deletedBySync({ id, name, dryRun }: IDataObject): ToolChange {
	if (dryRun) throw new Problem(`The tool ${quote(name)} is about to be deleted`, ONLY_A_PLAN);
	return { action: 'remove', id: String(id), name: String(name) };
}
