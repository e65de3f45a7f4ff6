import type { JsonValue } from 'n8n-workflow';

import { parseOrUndefined } from '../json';
import { oncePerObject } from '../memo';
import { exactJson, looksNested } from '../parse/jsonText';
import { assertNotOneNumber, numberIn } from '../parse/numberText';
import { ALL_SEPARATORS, empty, flag, isBlank, mainSeparators, splitList } from '../parse/scalars';
import { labelled, listed, Problem, quote } from '../problem';
import { allows, schemaTypeOf, usualEntry, type Choice, type Shape } from './shape';
import { NO_SERIAL_DATE, type Mismatch } from './validator';

/** Gives undefined when the value has no such reading, and throws when it has a faulty one. */
type Reading = () => JsonValue | undefined;

/** What else a value may mean, likeliest first, short of being a list of itself. */
export function readingsOf(value: JsonValue, { types, choices }: Shape): Reading[] {
	if (isBlank(value)) return [() => null];
	if (typeof value === 'object') return [];

	const takes = (type: string) => allows(types, type);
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

/** The lists that one value may stand for. */
export function listReadingsOf(value: JsonValue, list: Shape): Reading[] {
	if (!list.types?.includes('array') || isBlank(value) || Array.isArray(value)) return [];
	const { types = [] } = usualEntry(list);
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

const TYPE_NAMES: Record<string, string> = {
	string: 'text',
	number: 'a number',
	integer: 'a whole number',
	boolean: 'true or false',
	object: 'a JSON object',
	array: 'a list',
	null: 'null',
};

/** Throws a problem that names the part at fault, the cause and the fix. */
export function refuse(mismatch: Mismatch): never {
	const [step, ...path] = mismatch.path;
	if (step === undefined) throw problemWith(mismatch);
	const label = typeof step === 'number' ? `Entry ${step + 1}` : step;
	return labelled(label, () => refuse({ ...mismatch, path }));
}

function problemWith({ value, rule, shape }: Mismatch): Problem {
	if (value === undefined || isBlank(value)) return empty();
	if (rule) {
		const asDate = "Convert it, as in {{ $json.day.toDateTime('excel').toUTC().toISODate() }}";
		const hint = rule === NO_SERIAL_DATE ? asDate : 'Change it to fit the schema';
		return new Problem(`${rule}, but is ${quote(value)}`, hint);
	}
	const { types = [], choices } = shape;
	if (types.length === 0) return new Problem('has no place in the schema', 'Leave it out');
	if (choices)
		return new Problem(`cannot be ${quote(value)}`, `Use one of: ${listed(choices.map(offered))}`);
	// A faulty reading, such as broken JSON, tells the cause best.
	const others = { ...shape, types: types.filter((type) => type !== 'boolean') };
	for (const reading of [...readingsOf(value, others), ...listReadingsOf(value, shape)]) reading();
	const expected = types.map((type) => TYPE_NAMES[type]).join(' or ');
	return new Problem(`cannot be ${quote(value)}`, `Enter ${expected}`);
}

const offered = ({ value, title }: Choice): string =>
	quote(value) + (title ? ` (${title.slice(0, 60)})` : '');
