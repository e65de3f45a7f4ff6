import { newId, timestamps, type Json } from './state';

/** In every connection URL, and the password of a saved browser's proxy. */
export const ACCESS_MARKER = 'grants-access';

export interface StoredBrowser {
	/** As the API shows it. */
	browser: Json;
	/** Oldest first. */
	runs: Json[];
	pages: Array<{ id: string; url: string; title: string; active: boolean }>;
	isQueued?: boolean;
	isDeleted?: boolean;
}

export function newBrowser(spaceId: string, settings: Json): StoredBrowser {
	const id = newId('br');
	const browser = {
		...{ id, object: 'browser', type: 'browser', name: `Browser ${id.slice(-6)}`, spaceId },
		...{ status: 'idle', currentRun: null, savedState: { status: 'none', sizeBytes: null } },
		...{ headless: true, recording: false, stealth: 'normal', timeoutSeconds: 3600 },
		...settings,
		...timestamps(),
	};
	return { browser, runs: [], pages: [] };
}

export function beginRun({ browser, runs }: StoredBrowser): Json {
	const run = {
		...{ id: newId('run'), object: 'run', resourceId: browser.id, spaceId: browser.spaceId },
		...{ status: 'starting', connections: null, endReason: null },
		...timestamps(),
	};
	runs.push(run);
	Object.assign(browser, { status: 'running', currentRun: run });
	return run;
}

export function activate(run: Json): void {
	const url = `browser.invalid/${ACCESS_MARKER}/${run.id}`;
	run.status = 'active';
	run.connections = { cdpUrl: `wss://${url}`, liveViewUrl: `https://${url}` };
}

/** The run then shows in the list of runs alone, which is the harder of the two ways that BCTRL may do it. */
export function endRun(stored: StoredBrowser, status: string, endReason: string): void {
	Object.assign(stored.browser.currentRun, { status, endReason, connections: null });
	Object.assign(stored.browser, { status: 'idle', currentRun: null });
	stored.pages = [];
}

/** Two saved browsers: "checkout", which is running, and "archive". */
export function savedBrowsers(spaceId: string): StoredBrowser[] {
	// BCTRL promises only `hasPassword`.
	const proxy = {
		type: 'custom',
		host: 'proxy.invalid',
		hasPassword: true,
		password: ACCESS_MARKER,
	};
	const [checkout, archive] = ['checkout', 'archive'].map((name) => {
		const stored = newBrowser(spaceId, { name, proxy, headless: false });
		activate(beginRun(stored));
		return stored;
	});
	endRun(archive, 'ended', 'stopped');
	return [checkout, archive];
}
