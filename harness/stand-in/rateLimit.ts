export interface RateLimit {
	perSecond: number;
	/** A fixed window resets on each second of the clock; a bucket refills steadily. */
	kind: 'window' | 'bucket';
}

/** Each use takes one place, and gives what is left, or -1 when there was none. */
export function limiter({ perSecond, kind }: RateLimit): (now: number) => number {
	let left = perSecond;
	let last = 0;
	return (now) => {
		const isNewWindow = Math.floor(now / 1000) !== Math.floor(last / 1000);
		const refill = kind === 'bucket' ? (now - last) / 1000 : Number(isNewWindow);
		left = Math.min(perSecond, left + refill * perSecond);
		last = now;
		return left < 1 ? -1 : Math.floor(--left);
	};
}
