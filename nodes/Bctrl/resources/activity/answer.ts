import type { JsonObject, JsonValue } from 'n8n-workflow';

import { jsonOrText } from '../../form/data';
import { inputData } from '../../form/fields';
import type { Values } from '../../form/values';
import { labelled } from '../../problem';
import { fit } from '../../schema/fit';
import { shapeOf } from '../../schema/shape';

export const answerField = inputData('Answer', 'answer', {
	type: 'json',
	hint: 'Text, or any JSON value, e.g. true or { "approved": true }',
});

interface Answer {
	value: JsonValue;
	/** For one such as 123, which may be text or the JSON for a number. The question's schema tells. */
	fitTo?(schema?: JsonObject): JsonValue;
}

export function readAnswer(values: Values): Answer {
	const value = values.read(answerField, jsonOrText(values, answerField));
	const typed = values.written(answerField);
	if (values.isDynamic(answerField) || value === typed) {
		return { value, fitTo: (schema = {}) => labelled('Answer', () => fit(value, schema)) };
	}
	if (typeof value !== 'number') return { value };
	return { value, fitTo: (schema = {}) => (wantsText(schema) ? String(typed).trim() : value) };
}

const wantsText = (schema: JsonObject): boolean =>
	shapeOf(schema).types?.every((type) => type === 'string' || type === 'null') ?? false;
