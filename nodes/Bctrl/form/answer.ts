import type { INodeProperties, JsonObject, JsonValue } from 'n8n-workflow';

import { exactJson } from '../parse/jsonText';
import { labelled } from '../problem';
import { fit } from '../schema/fit';
import type { Values } from './values';

export const answerField: INodeProperties = {
	displayName: 'Answer',
	name: 'answer',
	type: 'json',
	default: '',
	hint: 'Any JSON value, e.g. true, "yes" or { "approved": true }. An expression needs no quotes.',
};

export function readAnswer(values: Values): JsonValue {
	// Quotes that are typed around an expression mark text, as they do in JSON. They are not part of it.
	const isQuoted = /^=\s*"[^]*"\s*$/.test(String(values.written(answerField)));
	return values.read(answerField, (value) => {
		if (!values.isDynamic(answerField) || typeof value !== 'string') return exactJson(value);
		return isQuoted ? value.trim().slice(1, -1) : value;
	});
}

/** "123" from an expression may be the answer or the JSON for it. The question's schema tells. */
export function fitAnswer(values: Values, typed: JsonValue, schema: JsonObject = {}): JsonValue {
	if (!values.isDynamic(answerField)) return typed;
	return labelled(answerField.displayName, () => fit(typed, schema));
}
