import type { JsonObject, JsonValue } from 'n8n-workflow';

import { jsonOrText } from '../../form/data';
import type { Field, Values } from '../../form/values';
import { labelled } from '../../problem';
import { fit } from '../../schema/fit';

export const answerField: Field = {
	displayName: 'Answer',
	name: 'answer',
	type: 'json',
	kind: 'input',
	default: '',
	hint: 'Text, or any JSON value, e.g. true or { "approved": true }',
};

export interface Answer {
	value: JsonValue;
	/** It was not typed as JSON, so "123" may be the answer or the JSON for it. The question's schema tells. */
	needsSchema: boolean;
}

export function readAnswer(values: Values): Answer {
	const value = values.read(answerField, jsonOrText(values, answerField));
	const needsSchema = values.isDynamic(answerField) || value === values.written(answerField);
	return { value, needsSchema };
}

export const fitAnswer = ({ value, needsSchema }: Answer, schema: JsonObject = {}): JsonValue =>
	needsSchema ? labelled(answerField.displayName, () => fit(value, schema)) : value;
