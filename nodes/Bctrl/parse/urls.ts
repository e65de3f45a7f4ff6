import { Problem, quote, unlessThrown } from '../problem';
import { onlyEntry, trimmed, type Parser } from './scalars';

/** An http(s) URI as RFC 3986 has it, given that its host is sound and each % starts an escape. */
const URI =
	/^https?:\/\/([\w\-.~!$&'()*+,;=%:]*@)?([\w\-.~!$&'()*+,;=%]+|\[[\da-f:]+\])(:\d*)?([/?][\w\-.~!$&'()*+,;=%:@/?]*)?(#[\w\-.~!$&'()*+,;=%:@/?]*)?$/i;

/** Copying from a web page or a chat can add a character such as a zero-width space. */
const withoutInvisibleEnds: Parser<string> = (value) =>
	/[^\s\p{Cf}](.*[^\s\p{Cf}])?/su.exec(trimmed(onlyEntry(value)))?.[0] ?? '';

export const httpUrl: Parser<string> = (value) => {
	const url = withoutInvisibleEnds(value);
	const parsed = /^https?:\/\/(?!\/)[^\s"<>\\{}]*$/i.test(url) ? URL.parse(url) : null;
	const uri = parsed && (URI.test(url) ? url : escapedHref(parsed));
	if (uri && URI.test(uri) && !/%(?![\da-f]{2})/i.test(uri)) return uri;
	throw new Problem(
		`is not an http(s) URL: ${quote(url)}`,
		'Enter a full address without spaces or braces, such as https://example.com/hook. Write a percent sign as %25',
	);
};

/** Browsers take characters that a URI may not hold. */
function escapedHref({ href, protocol }: URL): string {
	const path = href.indexOf('/', protocol.length + 2);
	return href.slice(0, path) + href.slice(path).replace(/[[\]^`|]/g, encodeURIComponent);
}

const STARTS_WITH_HOST =
	/^(\/\/)?([^\s/?#@:]+\.\p{L}[\p{L}\d-]+|\d+(\.\d+){3}|localhost)(:\d+)?([/?#]|$)/u;

/** A second address or line, or an expression in a field that is Fixed. */
const NOT_ONE_ADDRESS = /\p{Cc}|\s(https?:\/\/|www\.)|\{\{/iu;

/** What a browser takes after the host, and a URI may not hold. */
const UNFIT = /[{}\\]|%(?![\da-f]{2})/gi;

/** An address as a browser's address bar takes it, as a URI. */
export const pageAddress: Parser<string> = (value) => {
	const typed = withoutInvisibleEnds(value);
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
