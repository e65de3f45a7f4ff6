import type { IDataObject } from 'n8n-workflow';

import type { Field } from '../../form/values';
import { empty, identifier, oneOf, quote, setOf, type Parser } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Item } from '../../run/operation';
import type { Reference } from '../../run/reference';
import { someToolsField } from '../tool/locator';
import { toolReader } from '../tool/reader';
import { wantTool } from './decision';
import type { Agent } from './routes';
import { MAX_TOOLS, TOOL_ACTIONS, type ToolChange } from './toolSet';

const actionField: Field = {
	displayName: 'Action',
	name: 'toolAction',
	type: 'options',
	kind: 'setting',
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

export const toolsField: Field = {
	...someToolsField,
	hint: 'To take the tools of a Sync, use the expression {{ $json.name }}',
};

export const toolChoiceFields = [actionField, toolsField];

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
	agent: Agent,
): () => Promise<ToolChange[]> {
	const action = values.read(actionField, oneOf(TOOL_ACTIONS));
	const tools = values.read(toolsField, someRefs).map((ref) => wantTool(client, agent, ref));
	for (const ref of agent.version.tools) wantTool(client, agent, ref);

	async function changeOf(tool: Reference): Promise<ToolChange> {
		const { ref, isName } = tool;
		// A tool that Sync reports as deleted can only be taken away, whatever the action.
		if (isDeletionOf(ref, json))
			return { action: 'remove', id: String(json.id), name: String(json.name) };
		const found = await toolReader(client).findAny(tool);
		if (found) return { action, id: found.id, name: found.name };
		// An Agent may go on listing a tool that was deleted.
		if (action === 'remove' && !isName) return { action, id: ref, name: ref };
		throw new Problem(
			`'${toolsField.displayName}' holds ${quote(ref)}, and the Agent's Space has no such tool`,
			'Check its spelling. If a workflow serves it, publish that one first',
		);
	}
	return async () => await Promise.all(tools.map(changeOf));
}

const isDeletionOf = (ref: string, { action, dryRun, id, name }: IDataObject): boolean =>
	action === 'deleted' && dryRun === false && [id, name].includes(ref);
