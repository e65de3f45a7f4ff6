import { readFileSync } from 'node:fs';
import path from 'node:path';

import type { StoredBrowser } from './browserState';
import { newId, type Json } from './state';

const PICTURE = readFileSync(path.join(__dirname, 'screenshot.jpg'));

/** A JPEG with the page's address after its end, where viewers ignore it. */
export const pictureOf = (url: string): Buffer => Buffer.concat([PICTURE, Buffer.from(url)]);

function pageOf({ pageId }: Json, { pages }: StoredBrowser) {
	const page = pages.find(({ id, active }) => (pageId === undefined ? active : id === pageId));
	if (!page && pageId !== undefined) throw new Error(`There is no page ${pageId}`);
	return page;
}

/** The address of the page that a call names, or else of the one in front. */
export const urlOf = (input: Json, browser: StoredBrowser): string =>
	pageOf(input, browser)?.url ?? 'about:blank';

export function bringToFront(input: Json, browser: StoredBrowser): Json {
	const chosen = pageOf(input, browser);
	for (const page of browser.pages) page.active = page === chosen;
	return { ...chosen };
}

/**
 * What the built-in tools do with a browser's tabs, which all callers share.
 * No page is loaded: each result tells its URL.
 */
export const PAGE_TOOLS: Record<string, (input: Json, browser: StoredBrowser) => Json> = {
	// BCTRL does not say whether a new page comes to the front, so here every other one does.
	'browser.pages.open': ({ url = 'about:blank' }, browser) => {
		const page = { id: newId('page'), url, title: url, active: false };
		const isOdd = browser.pages.push(page) % 2 === 1;
		return isOdd ? bringToFront({ pageId: page.id }, browser) : { ...page };
	},
	'browser.pages.activate': bringToFront,
	'browser.pages.get': (input, browser) => ({ ...pageOf(input, browser) }),
	'browser.pages.list': (_input, { pages }) => structuredClone(pages),
	'browser.pages.close': (input, browser) => {
		const closed = pageOf(input, browser);
		browser.pages = browser.pages.filter((page) => page !== closed);
		if (closed?.active) bringToFront({ pageId: browser.pages.at(-1)?.id }, browser);
		return { ...closed, active: false };
	},
	'stagehand.extract': (input, browser) => ({
		value: { instruction: input.instruction, url: urlOf(input, browser) },
	}),
	'computer.use': ({ action }, browser) => {
		if (browser.browser.headless) throw new Error('A headless browser has no desktop');
		const data = pictureOf(urlOf({}, browser)).toString('base64');
		const image = action === 'screenshot' ? { data, mimeType: 'image/jpeg' } : undefined;
		return { action, width: 1280, height: 720, eventId: newId('evt'), image };
	},
};
