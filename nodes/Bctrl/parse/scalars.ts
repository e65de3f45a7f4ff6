import { isDate, isObject, parseOrUndefined } from '../json';
import { mayBeRounded, tooLong } from '../longNumbers';
import { Problem, quote } from '../problem';

/** Turns a parameter's value into what the API takes. Its messages continue a sentence that starts with the field's label. */
export type Parser<T> = (value: unknown) => T;

export const isBlank = (value: unknown): boolean =>
	value === undefined || value === null || (typeof value === 'string' && value.trim() === '');

export const empty = (): Problem =>
	new Problem('is empty', 'Enter a value, or check that the expression gives one for this item');

export const flattened = (): Problem =>
	new Problem(
		'holds "[object Object]", so an object was turned into text',
		'Remove every space and line break outside the {{ }}, or wrap the object in JSON.stringify()',
	);

/** Refuses what is left of an expression that went wrong: an invalid date, or an object turned into text. */
export function assertIntact(value: unknown): void {
	const written = typeof value === 'string' ? value : '';
	if (/^\s*(\[object Object\],?)+\s*$/.test(written)) throw flattened();
	if (isDate(value) ? value.toJSON() === null : /^\s*Invalid Date(Time)?\s*$/.test(written)) {
		throw new Problem(
			'holds an invalid date',
			'Check the date that the expression reads, and that it has the format that the expression expects',
		);
	}
}

/** Text exactly as given. */
export function text(value: unknown): string {
	if (isBlank(value)) throw empty();
	assertIntact(value);
	if (isDate(value)) return String(value.toJSON());
	if (typeof value === 'number' && mayBeRounded(value)) throw tooLong(value);
	if (Number.isFinite(value)) return String(value);
	if (typeof value !== 'string') {
		const kind = Array.isArray(value) ? 'a list' : isObject(value) ? 'an object' : String(value);
		throw new Problem(`must be text, but is ${kind}`, 'Point the expression at a text field');
	}
	return value;
}

export const trimmed: Parser<string> = (value) => text(value).trim();

export const upTo =
	(limit: number, parse: Parser<string>): Parser<string> =>
	(value) => {
		const result = parse(value);
		// The API counts code points, each of which takes one or two units here.
		if (result.length <= limit) return result;
		if (result.length <= 2 * limit && [...result].length <= limit) return result;
		throw new Problem(`is longer than ${limit} characters`, "Shorten it to BCTRL's limit");
	};

const reference = (limit: number, unfit: RegExp, hint: string) => (value: unknown) => {
	const ref = upTo(limit, trimmed)(value);
	if (!/^\.\.?$/.test(ref) && !unfit.test(ref)) return ref;
	throw new Problem(`is not an ID or name: ${quote(ref)}`, hint);
};

/** An ID or name, fit for a URL path and for a header. */
export const identifier = reference(
	200,
	/[/\\?#\p{Cc}\p{Cs}]/u,
	'Enter it alone, not as a path or URL',
);

/** For an Agent or a browser, whose name may hold any character that a URL's path can carry encoded. */
export const nameOrId = (limit: number): Parser<string> =>
	reference(limit, /[\p{Cc}\p{Cs}]/u, 'Pick it from the list, or enter its ID');

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const ID_PREFIX = /^([a-z][a-z\d]*)_/i;

/** The name of a Space or an Agent that may have to be made. BCTRL refuses one that looks like an ID. */
export const newName: Parser<string> = (value) => {
	const name = nameOrId(200)(value).normalize();
	if (/^[a-z]+_u[\w-]{22}$/.test(name)) throw new Problem(`is an ID: ${name}`, 'Enter its name');
	const accepted = UUID.test(name) ? `id-${name}` : name.replace(ID_PREFIX, '$1-');
	if (accepted === name) return name;
	throw new Problem(
		`cannot be ${quote(name)}, as BCTRL takes no UUID, and no underscore after the first word`,
		`Use a name such as ${quote(accepted)}`,
	);
};

export const wholeNumber =
	(min: number, max = Infinity): Parser<number> =>
	(value) => {
		if (isBlank(value)) throw empty();
		// "30.000" is thirty to some and thirty thousand to others, so it is refused.
		const isNumeric = typeof value === 'string' && /^\+?\d+(\.00?)?$/.test(value.trim());
		const number = isNumeric ? Number(value) : value;
		const isWhole = typeof number === 'number' && Number.isSafeInteger(number);
		if (isWhole && number >= min && number <= max) return number;
		const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
		throw new Problem(
			`must be a whole number ${range}, but is ${quote(value)}`,
			'Enter digits only, without a unit or separators',
		);
	};

/** Airtable's lookups and n8n's checkboxes give one value as a list of one. */
export const onlyEntry = (value: unknown): unknown =>
	Array.isArray(value) && value.length === 1 ? value[0] : value;

export const flag: Parser<boolean> = (given) => {
	const value = onlyEntry(given);
	if (Array.isArray(value) && value.length === 0) return false;
	const word = typeof value === 'object' ? '' : String(value).trim().toLowerCase();
	if (['true', 'yes', '1'].includes(word)) return true;
	if (['false', 'no', '0'].includes(word)) return false;
	throw new Problem(`must be true or false, but is ${quote(value)}`, 'Enter true or false');
};

export const oneOf =
	<T extends string>(choices: readonly T[]): Parser<T> =>
	(value) => {
		const word = trimmed(value).toLowerCase();
		const choice = choices.find((each) => each.toLowerCase() === word);
		if (choice) return choice;
		throw new Problem(`cannot be ${quote(value)}`, `Use one of: ${choices.join(', ')}`);
	};

export const ALL_SEPARATORS = ',;\r\n';

/** Its own commas and semicolons are those that no space or further URL follows. */
const URL_IN_TEXT =
	/(?<![\w.])(?:https?:\/\/|www\.)[^\s/?,;]{1,255}[/?]\S*?(?=[,;]?(?:\s|$)|[,;](?:https?:|www\.))/;

const cut = (list: string, separators: string): string[] =>
	list
		.replace(new RegExp(`(${URL_IN_TEXT.source})|[${separators}]`, 'gi'), (_, url = '\n') => url)
		.split('\n');

/** Entries on lines of their own may hold semicolons, and those between semicolons may hold commas. */
export const mainSeparators = (list: string): string =>
	['\r\n', ';'].find((separators) => cut(list, separators).length > 1) ?? ',';

/** The entries between any of these characters. A URL stays whole. */
export const splitList = (list: string, separators: string): string[] =>
	cut(list, separators)
		.map((entry) => entry.trim().replace(/[,;]$/, '').trimEnd())
		.filter(Boolean);

/** The names in a ready list, in one written as JSON, or in text. A name holds no separator, so text may mix them. */
export function entriesOf(value: unknown): unknown[] {
	const list = typeof value === 'string' ? parseOrUndefined(value) : value;
	return Array.isArray(list) ? list : splitList(text(value), ALL_SEPARATORS);
}

export const setOf =
	<T>(parse: Parser<T>): Parser<T[]> =>
	(value) => [...new Set(entriesOf(value).map(parse))];
