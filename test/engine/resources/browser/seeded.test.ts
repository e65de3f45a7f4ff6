import fc from 'fast-check';

import { until } from '../../../../harness/n8n/service';
import { byName, callWithJson } from '../../../../harness/parameters';
import type { Fault } from '../../../../harness/stand-in';
import { ACCESS_MARKER } from '../../../../harness/stand-in/browserState';
import { CONTINUE, RETRY, setUp } from '../../../support/engine';
import { PROXY_PAGE, THROTTLED } from '../../../support/faults';

const FAULTS: Fault[] = ['lose', 'lose', 'cut', 'drop', THROTTLED, PROXY_PAGE];
const SEEDS = Array.from({ length: 24 }, (_, index) => 2027 + index);
const PAGES = ['a', 'b', 'c'].map((name) => ({ url: `https://example.com/${name}` }));

const options = { timeoutSeconds: 2, concurrency: 3 };
const FORMS = [
	{ resource: 'browser', operation: 'start', options },
	{ resource: 'browser', operation: 'start', browser: byName('archive'), options },
	callWithJson('stagehand.extract', {
		inputJson: '={{ { instruction: $json.url } }}',
		options: { ...options, pageUrl: '={{ $json.url }}' },
	}),
];

const never = async () => await new Promise(() => {});

test.concurrent.each(SEEDS)(
	'no browser of ours stays, none is made twice, and no access leaks: seed %i',
	async (seed) => {
		const { api, engine } = await setUp();
		const dice = fc.sample(fc.nat(999), { seed, numRuns: 2000, unbiased: true });
		const roll = (sides: number) => (dice.pop() ?? 0) % sides;
		const form = FORMS[seed % FORMS.length];
		const extract = api.calls.behaviours.get('stagehand.extract');
		const failure = () => Promise.reject(Object.assign(new Error('Broken'), { retryable: true }));
		const mishap = () => [never, failure][roll(8)]?.();
		api.browsers.startUp = mishap;
		api.calls.behaviours.set('stagehand.extract', (...args) => mishap() ?? extract?.(...args));

		let retryOf;
		for (let round = 0; round < 3; round++) {
			const stopAt = roll(3) === 0 ? api.requests.length + roll(12) : -1;
			const stopWhen = new Promise<void>((stop) => {
				api.intercept = () => {
					if (api.requests.length === stopAt + 1) stop();
					return FAULTS[roll(FAULTS.length * 6)];
				};
			});
			const createdBefore = api.browsers.created.length;
			const node = [{}, RETRY, CONTINUE][roll(3)];
			const { status, saved, output } = await engine.run(form, {
				...{ items: PAGES, node, stopWhen, retryOf },
			});
			retryOf = status === 'error' ? saved : undefined;

			const isLeft = (browser) => !browser.isDeleted;
			await until(
				'the clean-up',
				() => String(api.browsers.running) === 'checkout' && !api.browsers.created.some(isLeft),
				20_000,
			);
			const tries = node === RETRY ? RETRY.maxTries : 1;
			expect(api.browsers.created.length - createdBefore).toBeLessThanOrEqual(PAGES.length * tries);
			expect(JSON.stringify(saved)).not.toContain(ACCESS_MARKER);
			for (const { result } of output.filter((each) => each.result)) {
				expect(result.value.url).toBe(result.value.instruction);
			}
		}
		// Beside "checkout", no item ever had two at once.
		expect(api.browsers.mostRunning).toBeLessThanOrEqual(1 + PAGES.length);
		expect(api.browsers.named('checkout').runs).toMatchObject([{ status: 'active' }]);
	},
	120_000,
);
