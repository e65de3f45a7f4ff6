import { limiter, type RateLimit } from '../../../harness/stand-in/rateLimit';
import { RateLimiter } from '../../../nodes/Bctrl/http/requestQueue';

/** Runs send `count` requests each, from 64 workers, on a simulated clock. Each takes 50 ms, and 2 ms of the one CPU. */
function simulate(limit: RateLimit, start: number, runs: number, count: number) {
	const take = limiter(limit);
	const all = Array.from({ length: runs }, () => ({
		own: new RateLimiter(),
		left: count,
		busy: 0,
	}));
	const replies = new Map<number, () => void>();
	let [done, refused, cpuFree, now] = [0, 0, 0, start];

	for (; done < runs * count; now++) {
		replies.get(now)?.();
		for (const run of all) {
			while (run.left > 0 && run.busy < 64 && run.own.delay(now) === 0) {
				const finish = run.own.start(now);
				run.left--;
				run.busy++;
				cpuFree = Math.max(cpuFree, now) + 2;
				const remaining = take(cpuFree);
				replies.set(cpuFree + 50, () => {
					run.busy--;
					finish(now, {
						'ratelimit-limit': String(limit.perSecond),
						'ratelimit-remaining': String(Math.max(remaining, 0)),
						'ratelimit-reset': '1',
					});
					if (remaining >= 0) return void done++;
					run.own.pause(now, 1000);
					run.left++;
					refused++;
				});
			}
		}
	}
	return { refused, seconds: (now - start) / 1000 };
}

describe.each(['window', 'bucket'] as const)('under a %s', (kind) => {
	test('one run stays near the limit, and is never refused', () => {
		for (let start = 5000; start < 6000; start += 50) {
			const { refused, seconds } = simulate({ perSecond: 100, kind }, start, 1, 1000);
			expect(refused).toBe(0);
			expect(seconds).toBeLessThanOrEqual(9 * 1.25);
		}
	});

	test('ten runs share the limit, with few refusals once they know of it', () => {
		const { refused, seconds } = simulate({ perSecond: 10, kind }, 5000, 10, 60);
		// The first 600 go out before any reply. After that, each run is refused about once a second.
		expect(refused).toBeLessThanOrEqual(600 + 10 * 1.25 * 59);
		expect(seconds).toBeLessThanOrEqual(59 * 1.25);
	});
});

test('headers of 0 mean no limit, and after a refusal the pace soon comes back', () => {
	const none = { 'ratelimit-limit': '0', 'ratelimit-remaining': '0', 'ratelimit-reset': '0' };
	const own = new RateLimiter();
	own.start(0)(5, none);
	own.pause(10, 1000);
	expect(own.delay(510)).toBe(500);

	const widths = [1010, 1020, 1030, 1040].map((now) => {
		const finishes: Array<ReturnType<RateLimiter['start']>> = [];
		while (own.delay(now) === 0) finishes.push(own.start(now));
		for (const finish of finishes) finish(now + 5, none);
		return finishes.length;
	});
	expect(widths).toEqual([1, 2, 4, 8]);
});
