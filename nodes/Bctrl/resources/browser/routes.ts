import type { IDataObject } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { collect, type List } from '../../http/pager';
import { isDeletion, objectWith, type ApiRequest } from '../../http/request';
import type { WriteRecord } from '../../http/writeRecord';
import { hasStatus, ifMissing, quote, unlessMissing } from '../../problem';
import type { Address } from '../../run/reference';
import type { Poll } from '../../run/waiting';

export const BROWSER_STATUSES = ['idle', 'running'] as const;

/** The time from one start of a browser to its end. */
type BrowserRun = {
	id: string;
	status: 'starting' | 'active' | 'standby' | 'stopping' | 'ended' | 'failed';
	endReason: string | null;
	connections?: object | null;
};

export type Browser = {
	id: string;
	name: string;
	status: (typeof BROWSER_STATUSES)[number];
	currentRun: BrowserRun | null;
};

export const isBrowser = objectWith<Browser>('id', 'status');

export const isReady = ({ currentRun }: Browser): boolean =>
	currentRun?.status === 'active' && Boolean(currentRun.connections);

/** It runs, or is about to. */
export const isLive = ({ currentRun }: Browser): boolean =>
	['starting', 'active', 'standby'].includes(currentRun?.status ?? '');

export const hasEnded = ({ currentRun }: Browser): boolean =>
	['ended', 'failed'].includes(currentRun?.status ?? 'ended');

export const BROWSERS = '/v1/browsers';

export const browserPath = (ref: string): string => `${BROWSERS}/${encodeURIComponent(ref)}`;

export const browserList = (space: string | undefined, query?: IDataObject): List<Browser> => ({
	path: BROWSERS,
	space,
	query,
	isEntry: isBrowser,
});

const noSuchBrowser = (ref: string): ((error: unknown) => never) =>
	ifMissing(
		`There is no browser ${quote(ref)} in the Space`,
		"Check 'Browser' and 'Space'. A temporary browser is deleted when its execution ends, so run the workflow from its start",
	);

export async function readBrowser(
	client: Client,
	{ space, ref }: Address,
	poll?: Poll,
): Promise<Browser> {
	const request = { ...poll, path: browserPath(ref), space };
	return client.read(request, isBrowser).catch(noSuchBrowser(ref));
}

/** With its newest run as the current one. A run that failed to start may be in the list alone. */
export async function readWithLastRun(
	client: Client,
	which: Address,
	poll?: Poll,
): Promise<Browser> {
	const browser = await readBrowser(client, which, poll);
	if (browser.currentRun) return browser;
	const runs: List<BrowserRun> = {
		path: `${browserPath(browser.id)}/runs`,
		space: which.space,
		deadline: poll?.deadline,
		isEntry: objectWith('id', 'status'),
	};
	const [currentRun = null] = await collect(client, runs, 1);
	return { ...browser, currentRun };
}

/** Keeps the browser's saved state. Gives it as it is after the stop, or when the wait is over. */
export async function stopBrowser(
	client: Client,
	which: Address,
	record?: WriteRecord,
	query = { wait: 0 },
): Promise<Browser> {
	const path = `${browserPath(which.ref)}/stop`;
	const request: ApiRequest = { method: 'POST', path, space: which.space, query, body: {} };
	return client.write(request, isBrowser, record).catch(async (error: unknown) => {
		if (!hasStatus(error, 409)) return noSuchBrowser(which.ref)(error);
		// BCTRL may refuse to stop a browser that is idle, or stopping already.
		const browser = await readBrowser(client, which);
		if (isLive(browser) && error.facts.code !== 'browser.stop_pending') throw error;
		return browser;
	});
}

/** Also stops it, and cancels a start that is still queued. */
export async function deleteBrowser(client: Client, { space, ref }: Address): Promise<void> {
	const request: ApiRequest = { method: 'DELETE', path: browserPath(ref), space };
	await client.write(request, isDeletion).catch(unlessMissing);
}
