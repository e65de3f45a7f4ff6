import type { IDataObject, JsonObject } from 'n8n-workflow';

import type { Values } from '../../form/values';
import { asObject, exactJson } from '../../parse/jsonText';
import { isBlank, oneOf, quote } from '../../parse/scalars';
import { labelled, Problem } from '../../problem';
import { fitInput } from '../../schema/fit';
import { takesField } from '../../schema/shape';
import type { Tool } from '../tool/routes';
import { inputJson, inputMode, mapper } from './inputForm';

const mappedValues = { name: 'value', displayName: 'Input', kind: 'input' } as const;

/** The tool's live schema decides the types, not the copy that was saved with the form. */
export async function readInput(
	values: Values,
	item: IDataObject,
	getTool: () => Promise<Tool>,
): Promise<JsonObject> {
	if (values.read(inputMode, oneOf(['fields', 'json'])) === 'json') {
		return values.read(inputJson, (value) => asObject(exactJson(value)));
	}
	const form = values.group(mapper);
	const isAutomatic = form.written({ name: 'mappingMode' }) === 'autoMapInputData';
	const given = isAutomatic ? item : (form.optional(mappedValues, asObject) ?? {});

	const { name: toolName, inputSchema } = await getTool();
	const { taken, stray } = sortFields(given, inputSchema);
	if (stray !== undefined && !isAutomatic) {
		throw new Problem(
			`'Input' has a value for ${quote(stray)}, which is not a field of "${toolName}"`,
			'It may be left from another tool. Open the node again, and remove that field',
		);
	}
	return labelled(mapper.displayName, () => fitInput(taken, inputSchema));
}

/** The fields that a schema asks for, and the name of the first other one that has a value. */
export function sortFields(
	given: Record<string, unknown>,
	schema: JsonObject,
): { taken: Record<string, unknown>; stray?: string } {
	const fields = Object.entries(given);
	const taken = Object.fromEntries(fields.filter(([name]) => takesField(schema, name)));
	const stray = fields.find(([name, value]) => !Object.hasOwn(taken, name) && !isBlank(value));
	return { taken, stray: stray?.[0] };
}
