import { Pacer } from '../../nodes/Bctrl/http/rateLimiter';
import { limiter, type RateLimit } from '../../harness/stand-in/rateLimit';

/** Sends 1,000 requests from 64 workers on a simulated clock. Each takes 50 ms, and 2 ms of the one CPU. */
function simulate(limit: RateLimit, start: number) {
	const pacer = new Pacer();
	const take = limiter(limit);
	const headers = {
		'ratelimit-limit': String(limit.announced ? limit.perSecond : 0),
		'ratelimit-reset': '1',
	};
	const workers = Array.from({ length: 64 }, () => ({
		due: start,
		sent: false,
		ok: true,
		busy: false,
	}));
	let [begun, done, refused, cpuFree, now] = [0, 0, 0, 0, start];

	for (; done < 1000; now++) {
		for (const worker of workers.filter(({ due }) => due <= now)) {
			if (worker.sent) {
				pacer.finish();
				if (worker.ok) pacer.accepted(now, headers);
				else pacer.refused(now, 1000);
				done += Number(worker.ok);
				refused += Number(!worker.ok);
				Object.assign(worker, { sent: false, busy: !worker.ok });
			}
			if (!worker.busy && begun === 1000) continue;
			begun += Number(!worker.busy);
			Object.assign(worker, { busy: true, due: now + pacer.delay(now) });
			if (worker.due > now) continue;
			pacer.start();
			cpuFree = Math.max(cpuFree, now) + 2;
			Object.assign(worker, { sent: true, ok: take(cpuFree) >= 0, due: cpuFree + 50 });
		}
	}
	return { refused, seconds: (now - start) / 1000 };
}

describe.each(['window', 'bucket'] as const)('under a %s of 100 a second', (kind) => {
	test.each([true, false])(
		'stays near the limit with few refusals (announced: %s)',
		(announced) => {
			for (let start = 5000; start < 6000; start += 50) {
				const { refused, seconds } = simulate({ perSecond: 100, kind, announced }, start);
				expect(refused).toBeLessThanOrEqual(announced ? 0 : 250);
				expect(seconds).toBeLessThanOrEqual(9 * 1.25);
			}
		},
	);
});

test('headers of 0 mean no limit, and one refusal is only a pause', () => {
	const pacer = new Pacer();
	pacer.accepted(0, { 'ratelimit-limit': '0', 'ratelimit-remaining': '0', 'ratelimit-reset': '0' });
	pacer.refused(10, 1000);
	expect(pacer.delay(510)).toBe(500);

	for (let count = 0; count < 64; count++) pacer.start();
	expect(pacer.delay(1010)).toBe(0);
});
