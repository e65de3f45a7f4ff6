import type { IDataObject, JsonObject } from 'n8n-workflow';

import { isObject, objectOf } from '../json';
import { asObject, exactJson } from '../parse/jsonText';
import { quote } from '../parse/scalars';
import { labelled, Problem } from '../problem';
import type { Tool } from '../resources/tool/routes';
import { sortFields } from '../resources/toolCall/input';
import { takesBrowser } from '../resources/toolCall/invoke';
import { hasPageIdField } from '../resources/toolCall/pageTools';
import { fitInput } from '../schema/fit';
import { modelSchema } from '../schema/modelSchema';
import { fieldsOf } from '../schema/shape';

/** AI Agent 3 lays the arguments over its own item, so they are all kept under one name. */
export const argumentsSchema = ({ inputSchema }: Tool): JsonObject => ({
	type: 'object',
	properties: { toolInput: modelSchema(objectOf(inputSchema)) },
	required: ['toolInput'],
});

export function toolInputOf({ toolInput, ...others }: IDataObject): unknown {
	if (toolInput !== undefined && Object.keys(others).length === 0) return toolInput;
	throw new Problem(
		'The tool was not called, as its arguments must all be inside "toolInput"',
		'Call it again with { "toolInput": { … } } and nothing beside that. For no arguments, give { "toolInput": {} }',
	);
}

/** A model can name the page for any tool that acts in a browser, also for one without such a field. */
export function splitPageId(toolInput: unknown, tool: Tool): { rest: unknown; pageId?: string } {
	if (!isObject(toolInput) || !takesBrowser(tool) || hasPageIdField(tool))
		return { rest: toolInput };
	const { pageId, ...rest } = toolInput;
	return typeof pageId === 'string' && pageId !== '' ? { rest, pageId } : { rest: toolInput };
}

/** Converted and checked as Call's form is. */
export function toInput(toolInput: unknown, tool: Tool): JsonObject {
	const schema = objectOf(tool.inputSchema);
	return labelled('toolInput', () => {
		const { taken, stray } = sortFields(asObject(exactJson(toolInput)), schema);
		if (stray === undefined) return fitInput(taken, schema, false);
		const fields = [...fieldsOf(schema).keys()].slice(0, 50).map(quote).join(', ');
		throw new Problem(
			`has ${quote(stray)}, which is not an argument of this tool`,
			fields ? `Its arguments are: ${fields}` : 'It takes no arguments',
		);
	});
}
