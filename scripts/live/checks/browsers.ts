import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';

import { until } from '../../../harness/n8n/service';
import { byId, callWithJson } from '../../../harness/parameters';
import type { Json } from '../../../harness/stand-in/state';
import type { Account } from '../account';
import type { Check } from '../check';

const PAGE = 'https://example.com/';
const LONGEST_WAIT_MS = 180_000;

/** A browser of the check's own, whose start BCTRL has accepted. */
async function newBrowser(account: Account, settings: Json): Promise<string> {
	const body = { name: account.newName(), expireAfterIdleDays: 1, ...settings };
	const { body: browser } = await account.request('POST', '/v1/browsers', { body });
	if (!browser.id) throw new Error(browser.error?.message);
	account.deleteLater(`/v1/browsers/${browser.id}`);
	return browser.id;
}

export const browserChecks: Check[] = [
	{
		name: 'browser-ends',
		costsMoney: true,
		async run(account) {
			const id = await newBrowser(account, { timeoutSeconds: 5 });
			const hasEnded = async () => {
				await delay(1000);
				const { body } = await account.request('GET', `/v1/browsers/${id}/runs`);
				return body.data[0]?.status === 'ended';
			};
			await assert.doesNotReject(until('the end of the run', hasEnded, LONGEST_WAIT_MS));
		},
	},
	{
		name: 'stop-idle',
		costsMoney: true,
		async run(account) {
			const browser = byId(await newBrowser(account, { timeoutSeconds: 60 }));
			const stop = { resource: 'browser', operation: 'stop', browser };
			await account.node({ resource: 'browser', operation: 'start', browser });
			await account.node(stop);
			await assert.doesNotReject(account.node(stop));
		},
	},
	{
		name: 'proxy-country',
		costsMoney: true,
		async run(account) {
			const options = { proxyCountry: 'de', timeoutSeconds: 120 };
			const starting = account.node({ resource: 'browser', operation: 'start', options });
			await assert.doesNotReject(starting);
			account.deleteLater(`/v1/browsers/${(await starting)[0].browser.id}`);
		},
	},
	{
		name: 'active-page',
		costsMoney: true,
		async run(account) {
			const extract = callWithJson('stagehand.extract', { options: { pageUrl: PAGE } });
			const [{ result }] = await account.node(extract, [{ instruction: 'Give the main heading' }]);
			assert.match(JSON.stringify(result), /example/i);
		},
	},
	{
		name: 'pages',
		costsMoney: true,
		async run(account) {
			const browser = byId(await newBrowser(account, { timeoutSeconds: 300, headless: false }));
			await account.node({ resource: 'browser', operation: 'start', browser });
			const inBrowser = (tool: string, more = {}) =>
				callWithJson(tool, { options: { browser, ...more } });
			const shots = await account.node(
				inBrowser('computer.use', { pageUrl: PAGE }),
				Array(2).fill({ action: 'screenshot' }),
			);
			await account.node(inBrowser('browser.pages.close', { pageId: shots[0].page.id }), [{}]);
			const [{ result }] = await account.node(inBrowser('browser.pages.list'), [{}]);
			const isOpen = ({ page }: Json) => result.some(({ id }: Json) => id === page.id);
			assert.deepEqual(shots.map(isOpen), [false, true]);
		},
	},
	{
		name: 'browser-required',
		costsMoney: true,
		async run(account) {
			const { body } = await account.request('POST', '/v1/tools/browser.pages.list/calls', {
				body: { input: {} },
			});
			assert.equal(body.error?.code, 'runtime.required');
		},
	},
	{
		name: 'screenshot',
		costsMoney: true,
		async run(account) {
			const shoot = callWithJson('computer.use', { options: { pageUrl: PAGE } });
			const [{ binary }] = await account.items([shoot], [{ action: 'screenshot' }]);
			assert.match(String(binary?.data?.mimeType), /^image\//);
		},
	},
];
