import type { IDataObject } from 'n8n-workflow';

import type { Browser } from './routes';

const PROXY_LOGIN = ['url', 'username', 'password'];

const without = (object: object, keys: string[]): IDataObject =>
	Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));

/** The browser as it may leave the node: its connection URLs give anyone control of it. */
export function shownBrowser(browser: Browser, isForModel: boolean): IDataObject {
	const { id, name, status, currentRun, proxy } = browser;
	if (isForModel) return { id, name, status };
	return {
		...browser,
		currentRun: currentRun && without(currentRun, ['connections']),
		...(proxy && { proxy: without(proxy, PROXY_LOGIN) }),
	};
}
