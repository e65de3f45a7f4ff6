import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';

import { accepted } from './browserContract';
import { activate, beginRun, endRun, newBrowser, savedBrowsers } from './browserState';
import type { StoredBrowser } from './browserState';
import { found, isFound, page, Refusal, type Call, type Route } from './route';
import type { Json, State } from './state';

const isBusy = ({ browser, isQueued }: StoredBrowser) => Boolean(isQueued || browser.currentRun);

export class BrowserHost {
	/** A start is queued until this resolves, and only a delete cancels it. */
	admission: () => unknown = () => {};

	/** A run is starting until this resolves. To make it fail, throw the reason. */
	startUp: () => unknown = () => delay(20);

	/** How many browsers may run at once. */
	quota = Infinity;

	mostRunning = 0;

	/** Emits a browser's ID when it changes, and "ended" with the ID when its run ends. */
	readonly changes = new EventEmitter().setMaxListeners(0);

	constructor(private readonly state: State) {
		if (!state.browsers[0]?.runs) state.browsers = savedBrowsers(state.spaces[0].id);
		// A state that was read from a file has a copy there.
		for (const { browser, runs } of state.browsers) browser.currentRun &&= runs.at(-1);
	}

	/** Those made through the API, deleted or not. */
	get created(): StoredBrowser[] {
		return this.state.browsers.slice(2);
	}

	/** The names of those that run, or are about to. */
	get running(): string[] {
		return this.state.browsers.filter(isBusy).map(({ browser }) => browser.name);
	}

	named(name: string): StoredBrowser {
		return this.get(name, { spaceId: '', visibleSpaceIds: this.state.spaces.map(({ id }) => id) });
	}

	/** A name is looked up in each of `visibleSpaceIds`, and an ID in the request's own Space only. */
	get(ref: string, scope: Pick<Call, 'spaceId' | 'visibleSpaceIds'>): StoredBrowser {
		const isMatch = ({ browser: { id, name, spaceId }, isDeleted }: StoredBrowser) =>
			!isDeleted &&
			(id === ref
				? spaceId === scope.spaceId
				: name === ref && scope.visibleSpaceIds.includes(spaceId));
		return found(this.state.browsers.find(isMatch), 'browser');
	}

	routes(): Route[] {
		const path = '/v1/browsers/:ref';
		const stored = (call: Call) => this.get(call.params.ref, call);
		const query = accepted.wait;
		return [
			{
				method: 'get',
				path: '/v1/browsers',
				query: accepted.page,
				handle: ({ query, visibleSpaceIds }) => {
					const browsers = this.state.browsers
						.filter(({ isDeleted }) => !isDeleted)
						.map(({ browser }) => browser)
						.filter(({ spaceId }) => visibleSpaceIds.includes(spaceId))
						.filter(({ name }) => isFound(query, name))
						.filter(({ status }) => (query.status ?? status) === status);
					return page(browsers, query);
				},
			},
			{
				method: 'post',
				path: '/v1/browsers',
				query: 'wait',
				body: accepted.create,
				handle: async (call) => {
					const created = newBrowser(call.spaceId, call.body);
					this.start(created);
					this.state.browsers.push(created);
					return { status: 201, body: await this.settled(created, call) };
				},
			},
			{
				method: 'get',
				path,
				query,
				handle: async (call) => ({ body: await this.settled(stored(call), call) }),
			},
			{
				method: 'get',
				path: `${path}/runs`,
				query: accepted.runPage,
				handle: (call) => page(stored(call).runs, call.query),
			},
			{
				method: 'post',
				path: `${path}/start`,
				query,
				body: accepted.start,
				handle: async (call) => {
					this.start(stored(call));
					return { body: await this.settled(stored(call), call) };
				},
			},
			{
				method: 'post',
				path: `${path}/stop`,
				query,
				body: accepted.stop,
				handle: async (call) => {
					this.stop(stored(call));
					return { body: await this.settled(stored(call), call) };
				},
			},
			{
				method: 'delete',
				path,
				handle: (call) => {
					const gone = Object.assign(stored(call), { isDeleted: true, isQueued: false });
					this.end(gone, 'ended', 'deleted');
					return { body: { id: gone.browser.id, deleted: true } };
				},
			},
		];
	}

	end(stored: StoredBrowser, status: string, reason: string): void {
		if (stored.browser.currentRun) endRun(stored, status, reason);
		this.changes.emit(stored.browser.id);
		this.changes.emit('ended', stored.browser.id);
	}

	private start(stored: StoredBrowser): void {
		if (isBusy(stored)) throw new Refusal(409, 'browser.already_started', 'It is started already');
		const running = this.running.length + 1;
		if (running > this.quota) {
			const message = `Your plan allows ${this.quota} browsers at once`;
			throw new Refusal(402, 'browser.concurrent_quota_exceeded', message);
		}
		this.mostRunning = Math.max(this.mostRunning, running);
		stored.isQueued = true;
		void this.boot(stored);
	}

	private async boot(stored: StoredBrowser): Promise<void> {
		await this.admission();
		if (stored.isDeleted) return;
		stored.isQueued = false;
		const run = beginRun(stored);
		try {
			await this.startUp();
			if (run.status === 'starting') activate(run);
			const endByTimeout = () => run.status === 'active' && this.end(stored, 'ended', 'timeout');
			setTimeout(endByTimeout, (stored.browser.timeoutSeconds ?? 3600) * 1000).unref();
			this.changes.emit(stored.browser.id);
		} catch (reason) {
			if (run.status === 'starting') this.end(stored, 'failed', String(reason));
		}
	}

	private stop(stored: StoredBrowser): void {
		const run = stored.browser.currentRun;
		if (!run) throw new Refusal(409, 'browser.not_running', 'The browser is not running');
		if (run.status === 'stopping') throw new Refusal(409, 'browser.stop_pending', 'It is stopping');
		run.status = 'stopping';
		setTimeout(() => run.status === 'stopping' && this.end(stored, 'ended', 'stopped'), 20);
	}

	private async settled({ browser, isQueued }: StoredBrowser, { query }: Call): Promise<Json> {
		if (query.wait > 0 && (isQueued || /starting|stopping/.test(browser.currentRun?.status))) {
			const timeout = delay(query.wait * 1000, undefined, { ref: false });
			await Promise.race([once(this.changes, browser.id), timeout]);
		}
		return structuredClone(browser);
	}
}
