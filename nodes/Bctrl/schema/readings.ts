import type { JsonValue } from 'n8n-workflow';

import { isObject, parseOrUndefined } from '../json';
import { oncePerObject } from '../memo';
import { exactJson, looksNested } from '../parse/jsonText';
import { numberIn } from '../parse/numberText';
import { flag, isBlank } from '../parse/scalars';
import { allows, schemaTypeOf } from './keywords';
import type { Choice, Shape } from './shape';

/** Gives undefined when the value has no such reading, and throws when it has a faulty one. */
export type Reading = () => JsonValue | undefined;

/** What else a value may mean, likeliest first, short of being a list of itself. */
export function readingsOf(value: JsonValue, { types, choices }: Shape): Reading[] {
	if (isBlank(value)) return [() => null];
	if (isObject(value)) {
		const filled = Object.entries(value).filter(([, field]) => !isBlank(field));
		return filled.length < Object.keys(value).length ? [() => Object.fromEntries(filled)] : [];
	}
	if (Array.isArray(value)) return [];

	const takes = (type: string): boolean => allows(types, type);
	// A number that breaks a bound must not get past it as text.
	if (typeof value !== 'string' && takes(schemaTypeOf(value)) && !choices) return [];
	const text = String(value).trim();
	if (looksNested(text) && (takes('object') || takes('array'))) return [() => exactJson(text)];
	// In a list, "1,5" is two entries.
	const mayBeNumber = takes('integer') && !(types?.includes('array') && text.includes(','));
	const readings: Array<Reading | false | undefined> = [
		() => text,
		mayBeNumber && (() => numberIn(text, takes('number'))),
		takes('boolean') && (() => flag(text)),
		text === 'null' && (() => null),
		choices && (() => choicesByName(choices).get(text.toLowerCase())),
		text.startsWith('"') && (() => parseOrUndefined(text)),
	];
	return readings.filter((reading) => typeof reading === 'function');
}

/** The lists that one value may stand for. */
export function listReadingsOf(value: JsonValue): Reading[] {
	if (isBlank(value) || Array.isArray(value)) return [];
	if (typeof value !== 'string') return [() => [value]];
	if (looksNested(value)) return [() => [exactJson(value)].flat()];

	const split = (separator: RegExp): string[] =>
		value
			.split(separator)
			.map((entry) => entry.trim().replace(/[,;]$/, '').trimEnd())
			.filter(Boolean);
	// Entries on lines of their own may hold semicolons, and those between semicolons may hold commas.
	const strongest = [/[\r\n]/, /;/].find((separator) => separator.test(value.trim())) ?? /,/;
	const isQuoted = value.trim().startsWith('"') && parseOrUndefined(`[${value}]`) !== undefined;
	if (isQuoted) return [() => exactJson(`[${value}]`)];
	return [strongest, /[,;\r\n]/].map((separator) => () => exactJson(split(separator)));
}

/** By value or title, in lower case. A name that two choices share leads to neither. */
const choicesByName = oncePerObject((choices: Choice[]) => {
	const byName = new Map<string, JsonValue | undefined>();
	for (const { value, title } of choices.filter((choice) => typeof choice.value !== 'object')) {
		for (const name of [String(value), title ?? String(value)].map((each) => each.toLowerCase())) {
			byName.set(name, byName.has(name) && byName.get(name) !== value ? undefined : value);
		}
	}
	return byName;
});
