import type { IDataObject, JsonObject } from 'n8n-workflow';

import type { Values } from '../../form/values';
import { groupBy } from '../../memo';
import { asObject, exactJson } from '../../parse/jsonText';
import { bare } from '../../parse/nearest';
import { isBlank, oneOf } from '../../parse/scalars';
import { labelled, listed, Problem, quote } from '../../problem';
import { fitInput } from '../../schema/fit';
import { fieldsOf, shapeOf, takesField } from '../../schema/shape';
import type { Tool } from '../tool/routes';
import { inputJson, inputMode, mapper } from './inputForm';

const mappedValues = { name: 'value', displayName: 'Input', kind: 'input' } as const;

/** The tool's live schema decides the types, not the copy that was saved with the form. */
export function readInput(values: Values, item: IDataObject, tool: Tool): JsonObject {
	if (values.read(inputMode, oneOf(['fields', 'json'])) === 'json') {
		return values.read(inputJson, (value) => asObject(exactJson(value)));
	}
	const form = values.group(mapper);
	const isAutomatic = form.written({ name: 'mappingMode' }) === 'autoMapInputData';
	const given = isAutomatic ? mapped(item, tool) : (form.optional(mappedValues, asObject) ?? {});
	return labelled(mapper.displayName, () => toolInput(given, tool));
}

/** The item's fields that the tool has. One in other letter case or spacing counts too. */
function mapped(item: IDataObject, { inputSchema }: Tool): IDataObject {
	const fields = fieldsOf(inputSchema);
	const columns = Object.keys(item).filter((name) => !fields.has(name));
	const fieldOf = new Map<string, string>();
	for (const alike of groupBy([...fields.keys(), ...columns], bare)) {
		const field = alike.find((name) => !Object.hasOwn(item, name));
		const column = alike.find((name) => !fields.has(name));
		if (!field || !column) continue;
		if (alike.length > 2) {
			throw new Problem(
				`It is not clear which of ${listed(alike.map(quote))} belong together`,
				"Name the item's field exactly like the tool's",
			);
		}
		fieldOf.set(column, field);
	}
	const named = Object.entries(item).map(
		([name, value]) => [fieldOf.get(name) ?? name, value] as const,
	);
	return Object.fromEntries(named.filter(([name]) => takesField(inputSchema, name)));
}

/** Converts and checks the fields. One that the tool lacks must have no value. */
export function toolInput(
	given: Record<string, unknown>,
	{ name, inputSchema }: Tool,
	isTyped = true,
): JsonObject {
	const fields = Object.entries(given);
	const [stray] =
		fields.find(([key, value]) => !takesField(inputSchema, key) && !isBlank(value)) ?? [];
	if (stray !== undefined) {
		throw new Problem(
			`has a value for ${quote(stray)}, which is not a field of "${name}"`,
			`Remove it. The tool's fields are: ${listed([...fieldsOf(inputSchema).keys()]) || 'none'}`,
		);
	}
	// An empty cell is no order to empty something. A model's empty text may be.
	const isLeftOut = (key: string, value: unknown) =>
		isTyped && value === '' && !shapeOf(inputSchema).required.has(key);
	const taken = fields.filter(
		([key, value]) => takesField(inputSchema, key) && !isLeftOut(key, value),
	);
	return fitInput(Object.fromEntries(taken), inputSchema, isTyped);
}
