import { isObject, parseOrUndefined } from '../json';
import { Problem } from '../problem';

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

export function quote(value: unknown): string {
	const shown = JSON.stringify(value);
	return shown.length > 60 ? `${shown.slice(0, 60)}…` : shown;
}

/** Text exactly as given. */
export function text(value: unknown): string {
	if (isBlank(value)) throw empty();
	if (Number.isFinite(value)) return String(value);
	if (typeof value !== 'string') {
		const kind = Array.isArray(value) ? 'a list' : isObject(value) ? 'an object' : String(value);
		throw new Problem(`must be text, but is ${kind}`, 'Point the expression at a text field');
	}
	if (/^\s*(\[object Object\],?)+\s*$/.test(value)) throw flattened();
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

/** An ID or name, fit for a URL path and for a header. */
export const identifier: Parser<string> = (value) => {
	const id = upTo(200, trimmed)(value);
	if (/^\.\.?$|[/\\?#\p{Cc}\p{Cs}]/u.test(id)) {
		throw new Problem(`is not an ID or name: ${quote(id)}`, 'Enter it alone, not as a path or URL');
	}
	return id;
};

export const wholeNumber =
	(min: number, max = Infinity): Parser<number> =>
	(value) => {
		if (isBlank(value)) throw empty();
		// "30.000" is thirty to some and thirty thousand to others, so it is refused.
		const isNumeric = typeof value === 'string' && /^\+?\d+(\.00?)?$/.test(value.trim());
		const number = isNumeric ? Number(value) : value;
		if (typeof number === 'number' && Number.isInteger(number) && number >= min && number <= max) {
			return number;
		}
		const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
		throw new Problem(
			`must be a whole number ${range}, but is ${quote(value)}`,
			'Enter digits only, without a unit or separators',
		);
	};

export const flag: Parser<boolean> = (value) => {
	const word = String(value).trim().toLowerCase();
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

/** The entries of a ready list, of one written as JSON, or of comma-separated text. */
export function entriesOf(value: unknown): unknown[] {
	const list = typeof value === 'string' ? (parseOrUndefined(value) ?? value) : value;
	if (Array.isArray(list)) return list;
	return text(value)
		.split(/[,\n]/)
		.map((entry) => entry.trim())
		.filter(Boolean);
}

export const setOf =
	<T>(parse: Parser<T>): Parser<T[]> =>
	(value) => [...new Set(entriesOf(value).map(parse))];

export const httpUrl: Parser<string> = (value) => {
	const url = trimmed(value);
	const parsed = URL.parse(url);
	if (!parsed || !/^https?:\/\/[^/]/i.test(url) || /[\s"<>\\{}]/.test(url)) {
		throw new Problem(
			`is not an http(s) URL: ${quote(url)}`,
			'Enter a full address without spaces or braces, such as https://example.com/hook',
		);
	}
	if (/^[\w\-.~:/?#@!$&'()*+,;=%]+$/.test(url)) return url;
	// Browsers take characters that a URI may not hold.
	const { href, protocol } = parsed;
	const path = href.indexOf('/', protocol.length + 2);
	return href.slice(0, path) + href.slice(path).replace(/[[\]^`|]/g, encodeURIComponent);
};
