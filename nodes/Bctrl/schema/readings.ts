import type { JsonValue } from 'n8n-workflow';

import { isObject, parseOrUndefined } from '../json';
import { oncePerObject } from '../memo';
import { exactJson, looksNested } from '../parse/jsonText';
import { assertNotOneNumber, numberIn } from '../parse/numberText';
import { ALL_SEPARATORS, flag, isBlank, mainSeparators, splitList } from '../parse/scalars';
import { allows, schemaTypeOf } from './normalForm';
import type { Choice, Shape } from './shape';

/** Gives undefined when the value has no such reading, and throws when it has a faulty one. */
type Reading = () => JsonValue | undefined;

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
	// In a list, "1,5" may be two entries.
	const mayBeNumber = takes('integer') && !(types?.includes('array') && text.includes(','));
	return [
		() => text,
		mayBeNumber && (() => numberIn(text, takes('number'))),
		takes('boolean') && (() => flag(text)),
		text === 'null' && (() => null),
		choices && (() => choicesByName(choices).get(text.toLowerCase())),
		text.startsWith('"') && (() => parseOrUndefined(text)),
	].filter((reading) => typeof reading === 'function');
}

/** The lists that one value may stand for, given the shape of their entries. */
export function listReadingsOf(value: JsonValue, { types = [] }: Shape): Reading[] {
	if (isBlank(value) || Array.isArray(value)) return [];
	if (typeof value !== 'string') return [() => [value]];
	if (looksNested(value)) return [() => [exactJson(value)].flat()];
	const text = value.trim();
	const isQuoted = text.startsWith('"') && parseOrUndefined(`[${text}]`) !== undefined;
	if (isQuoted) return [() => exactJson(`[${text}]`)];

	// Entries that do not fit when they are split by the rule may have mixed separators.
	return [mainSeparators(text), ALL_SEPARATORS].map((separators) => () => {
		if (separators.includes(',') && allows(types, 'integer') && !types.includes('string')) {
			for (const part of text.split(/[;\r\n]|,\s/))
				assertNotOneNumber(part.trim(), types.includes('number'));
		}
		return exactJson(splitList(text, separators));
	});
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
