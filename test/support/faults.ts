import type { Fault, Seen } from '../../harness/stand-in';

export const THROTTLED: Fault = {
	status: 429,
	code: 'rate_limited',
	headers: { 'Retry-After': '0' },
};
export const PROXY_PAGE: Fault = { status: 502, text: '<html><body>Bad Gateway</body></html>' };

const isWrite = ({ method }: Seen) => method !== 'GET';

/** Answers the first matching requests with these faults, in order. */
export function first(
	faults: Array<Fault | undefined>,
	matches: (request: Seen) => boolean = isWrite,
) {
	const left = [...faults];
	return (request: Seen) => (matches(request) ? left.shift() : undefined);
}

/** As many faults as the node makes attempts at one request. */
export const outage = (fault: Fault): Fault[] => Array(6).fill(fault);
