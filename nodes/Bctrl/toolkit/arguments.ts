import type { IDataObject, JsonObject } from 'n8n-workflow';

import { objectOf } from '../json';
import { asObject, exactJson } from '../parse/jsonText';
import { labelled, Problem } from '../problem';
import type { Tool } from '../resources/tool/routes';
import { toolInput } from '../resources/toolCall/input';
import { takesBrowser, takesPageId } from '../resources/toolCall/pageTools';
import { modelSchema } from '../schema/modelSchema';

/** AI Agent 3 lays the arguments over its own item, so they are all kept under one name. */
export const argumentsSchema = ({ inputSchema }: Tool): JsonObject => ({
	type: 'object',
	properties: { toolInput: modelSchema(objectOf(inputSchema)) },
	required: ['toolInput'],
});

/** Converted and checked as Call's form is. */
export function readArguments(
	{ toolInput: given, ...others }: IDataObject,
	tool: Tool,
): { input: JsonObject; pageId?: string } {
	if (given === undefined || Object.keys(others).length > 0) {
		throw new Problem(
			'The tool was not called, as its arguments must all be inside "toolInput"',
			'Call it again with { "toolInput": { … } } and nothing beside that. For no arguments, give { "toolInput": {} }',
		);
	}
	return labelled('toolInput', () => {
		const fields = asObject(exactJson(given));
		const { pageId, ...rest } = fields;
		// A model can name the page for any tool that acts in a browser, also for one without such a field.
		return pageId && typeof pageId === 'string' && takesBrowser(tool) && !takesPageId(tool)
			? { input: toolInput(rest, tool, false), pageId }
			: { input: toolInput(fields, tool, false) };
	});
}
