import type { StoredBrowser } from './browserState';
import { newId, type Json } from './state';

const activePage = ({ pages }: StoredBrowser) => pages.find(({ active }) => active);
const activeUrl = (browser: StoredBrowser) => activePage(browser)?.url ?? 'about:blank';

function activate({ pageId }: Json, browser: StoredBrowser): Json {
	for (const page of browser.pages) page.active = page.id === pageId;
	return { ...activePage(browser) };
}

/** What the built-in tools do with a browser's pages. No page is loaded: each result tells its URL. */
export const PAGE_TOOLS: Record<string, (input: Json, browser: StoredBrowser) => Json> = {
	// BCTRL does not say that a new page comes to the front, so here only the first one does.
	'browser.pages.open': ({ url = 'about:blank' }, { pages }) => {
		const page = { id: newId('page'), url, title: url, active: pages.length === 0 };
		pages.push(page);
		return { ...page };
	},
	'browser.pages.activate': activate,
	'stagehand.extract': ({ instruction }, browser) => ({
		value: { instruction, url: activeUrl(browser) },
	}),
	'computer.use': ({ action }, browser) => {
		if (browser.browser.headless) throw new Error('A headless browser has no desktop');
		const data = Buffer.from(`A picture of ${activeUrl(browser)}`).toString('base64');
		const image = action === 'screenshot' ? { data, mimeType: 'image/jpeg' } : undefined;
		return { action, width: 1280, height: 720, eventId: newId('evt'), image };
	},
};
