import { Problem, unlessThrown } from '../problem';
import { httpUrl, quote, trimmed, type Parser } from './scalars';

const STARTS_WITH_HOST =
	/^(\/\/)?([^\s/?#@:]+\.\p{L}[\p{L}\d-]+|\d+(\.\d+){3}|localhost)(:\d+)?([/?#]|$)/u;

/** A second address or line, or an expression in a field that is Fixed. */
const NOT_ONE_ADDRESS = /\p{Cc}|\s(https?:\/\/|www\.)|\{\{/iu;

/** What a browser takes after the host, and a URI may not hold. */
const UNFIT = /[{}\\]|%(?![\da-f]{2})/gi;

/** An address as a browser's address bar takes it, as a URI. */
export const pageAddress: Parser<string> = (value) => {
	const typed = trimmed(value);
	const full = STARTS_WITH_HOST.test(typed) ? `https://${typed.replace(/^\/\//, '')}` : typed;
	const isOne = /^https?:\/\//i.test(full) && !NOT_ONE_ADDRESS.test(full);
	const url = isOne && (unlessThrown(() => httpUrl(full)) ?? unlessThrown(() => escaped(full)));
	if (url) return url;
	throw new Problem(
		`is not the address of one web page: ${quote(typed)}`,
		'Enter one address, such as https://example.com/prices',
	);
};

function escaped(address: string): string {
	const url = new URL(address);
	url.hash = url.hash.slice(1).replaceAll('#', '%23');
	return httpUrl(url.href.replace(UNFIT, encodeURIComponent));
}
