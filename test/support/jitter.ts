import fc from 'fast-check';
import { setTimeout as delay } from 'node:timers/promises';

import type { StandIn } from '../../harness/stand-in';
import { bringToFront, PAGE_TOOLS } from '../../harness/stand-in/pages';

/** Makes each tool for pages take effect, and answer, after seeded delays. Gives a function for one more. */
export function addJitter(api: StandIn, seed: number, mostMs = 15): () => Promise<void> {
	const delays = fc.sample(fc.nat(mostMs), { seed, numRuns: 997, unbiased: true });
	let next = 0;
	const pause = async () => await delay(delays[next++ % delays.length]);
	for (const [name, behave] of Object.entries(PAGE_TOOLS)) {
		api.calls.behaviours.set(name, async (input, browser) => {
			await pause();
			const result = behave(input, browser);
			await pause();
			return result;
		});
	}
	return pause;
}

/** As another worker would, opens a page in front just before this tool acts. */
export function interruptWithPage(api: StandIn, tool: string): void {
	api.calls.behaviours.set(tool, (input, browser) => {
		const { id } = PAGE_TOOLS['browser.pages.open']({ url: 'https://example.com/other' }, browser);
		bringToFront({ pageId: id }, browser);
		return PAGE_TOOLS[tool](input, browser);
	});
}
