import type { JsonValue } from 'n8n-workflow';

import { parseOrUndefined } from '../json';
import { exactJson, looksNested } from '../parse/jsonText';
import { text, type Parser } from '../parse/scalars';
import type { Field, Values } from './values';

/** Text may start with a bracket too, as "[urgent] call back" does. */
const MEANT_AS_JSON = /^\s*(```|\{|\[\s*["'“{[]|\[[^]*\]\s*$)/;

/** For a field that takes any JSON value, or plain text. What is typed as JSON must be valid. */
export function jsonOrText(values: Values, field: Field): Parser<JsonValue> {
	const isTyped = !values.isDynamic(field);
	const typed = String(values.written(field))
		.slice(isTyped ? 0 : 1)
		.trim();
	const [beforeExpressions] = typed.split('{{');
	return (value) => {
		if (typeof value !== 'string') return exactJson(value);
		if (looksNested(beforeExpressions) && MEANT_AS_JSON.test(value)) return exactJson(value);
		if (isTyped) return parseOrUndefined(value) === undefined ? text(value) : exactJson(value);
		// Quotes that are typed around an expression mark text, as they do in JSON. They are not part of it.
		return typed.startsWith('"') && typed.endsWith('"') ? value.trim().slice(1, -1) : value;
	};
}
