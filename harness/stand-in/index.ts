import express, { type Request, type Response } from 'express';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';

import { accountRoutes } from './account';
import { AgentStore } from './agents';
import { BrowserHost } from './browsers';
import { CallRunner } from './calls';
import type { Version } from './contract';
import { isLoopback } from './deliver';
import { FileStore } from './files';
import { Gateway } from './gateway';
import { limiter, type RateLimit } from './rateLimit';
import { found, Refusal, type Route } from './route';
import { newId, newState, type Json, type State } from './state';
import { TaskRunner } from './tasks';
import { ToolStore } from './tools';
import { EventHub } from './webhooks';

export const API_KEY = 'bctrl_marker/7Qx+stand-in';

export interface Seen {
	method: string;
	path: string;
	query: Json;
	headers: http.IncomingHttpHeaders;
	body: string | undefined;
	at: number;
	status?: number;
}

/**
 * `drop` breaks the connection before the request takes effect; `lose` and `cut` do so after it.
 * `stall` sends the start of the reply, and then nothing.
 */
export type Fault =
	| 'drop'
	| 'lose'
	| 'cut'
	| 'stall'
	| {
			status: number;
			headers?: Record<string, string>;
			text?: string;
			code?: string;
			message?: string;
	  };

interface Options {
	version?: Version;
	latencyMs?: number;
	port?: number;
	tls?: https.ServerOptions;
	state?: State;
}

/** A stand-in for BCTRL's API on loopback. Test equipment: as strict as the contract, and never shipped. */
export class StandIn {
	readonly state: State;
	readonly version: Version;
	readonly tools: ToolStore;
	readonly browsers: BrowserHost;
	readonly calls: CallRunner;
	readonly events: EventHub;
	readonly agents: AgentStore;
	readonly files: FileStore;
	readonly tasks: TaskRunner;

	readonly server: http.Server;

	url = '';
	latencyMs: number;
	requests: Seen[] = [];
	mostInFlight = 0;

	/** Runs before each request is handled, and may answer in its place. */
	intercept: (request: Seen) => Fault | void | Promise<Fault | void> = () => {};

	/** BCTRL probably does; the stand-in normally must not, as it delivers to loopback only. */
	refusesPrivateUrls = false;

	private inFlight = 0;
	private rateLimit?: RateLimit & { take: (now: number) => number };
	private readonly gateway: Gateway;

	private constructor(private readonly options: Options) {
		const { version = '2026-10-03', latencyMs = 0, state = newState(), tls } = options;
		const vetUrl = (url: string) => {
			const isPrivate = new URL(url).hostname.endsWith('.localhost');
			if (isPrivate || (this.refusesPrivateUrls && isLoopback(url))) {
				throw new Refusal(400, 'webhook.url_private', `The URL ${url} is private`);
			}
		};
		// A state that `npm start` has kept may lack a kind of record.
		this.state = Object.assign(state, { ...newState(), ...state });
		this.version = version;
		this.latencyMs = latencyMs;
		this.gateway = new Gateway(state, version, API_KEY);
		this.tools = new ToolStore(state, version, vetUrl);
		this.events = new EventHub(state, vetUrl);
		this.agents = new AgentStore(state, this.tools);
		this.files = new FileStore(state);
		this.tasks = new TaskRunner(this);
		this.browsers = new BrowserHost(state);
		this.calls = new CallRunner(state, this.tools, this.browsers, (type, data) =>
			this.events.emit(type, data),
		);

		const isCurrent = version !== 'unversioned';
		const routes: Route[] = [
			...accountRoutes(state, isCurrent),
			...this.tools.routes(),
			...(isCurrent
				? [...this.browsers.routes(), ...this.calls.routes(), ...this.events.routes()]
				: []),
			...(isCurrent ? [this.agents, this.files, this.tasks].flatMap((each) => each.routes()) : []),
		];
		const app = express().set('etag', false).set('strict routing', true);
		app.use(express.raw({ type: () => true, limit: '50mb' }));
		for (const route of routes) app[route.method](route.path, this.serve(route));
		app.use(
			this.serve({ method: 'get', path: '', handle: () => found<never>(undefined, 'route') }),
		);
		this.server = tls ? https.createServer(tls, app) : http.createServer(app);
	}

	static async start(options: Options = {}): Promise<StandIn> {
		const standIn = new StandIn(options);
		await once(
			standIn.server.listen({ host: '127.0.0.1', port: options.port ?? 0, backlog: 4096 }),
			'listening',
		);
		const { port } = standIn.server.address() as AddressInfo;
		standIn.url = `${standIn.options.tls ? 'https' : 'http'}://127.0.0.1:${port}`;
		return standIn;
	}

	async close(): Promise<void> {
		const closed = new Promise((resolve) => this.server.close(resolve));
		this.server.closeAllConnections();
		await closed;
	}

	get credential() {
		return { apiKey: API_KEY, baseUrl: this.url, subaccountId: '', apiVersion: this.version };
	}

	get writes(): Seen[] {
		return this.requests.filter(({ method }) => method !== 'GET');
	}

	space(name = 'main'): string {
		return found(
			this.state.spaces.find((space) => space.name === name),
			'space',
		).id;
	}

	/** Adds a webhook tool directly, as if someone else had. */
	seed(name: string, fields: Json = {}, space?: string): Json {
		const implementation = { type: 'webhook', url: 'https://example.com/hook' };
		return this.tools.create({ name, implementation, ...fields }, this.space(space));
	}

	stored(name: string) {
		return Object.values(this.state.tools).filter(({ tool }) => tool.name === name);
	}

	/** BCTRL declares 429 for writes only. */
	limitWrites(limit?: RateLimit): void {
		this.rateLimit = limit && { ...limit, take: limiter(limit) };
	}

	private serve = (route: Route) => async (request: Request, response: Response) => {
		const { method, path, headers } = request;
		const body = route.isMultipart ? undefined : request.body?.toString();
		const seen: Seen = { method, path, query: { ...request.query }, headers, body, at: Date.now() };
		this.requests.push(seen);
		this.mostInFlight = Math.max(this.mostInFlight, ++this.inFlight);
		try {
			await this.respond(route, request, response, seen);
			seen.status = response.statusCode;
		} finally {
			this.inFlight--;
		}
	};

	private async respond(route: Route, request: Request, response: Response, seen: Seen) {
		const requestId = newId('req');
		const { limitHeaders, throttle } = this.meter(seen);
		const fault = (await this.intercept(seen)) ?? throttle;
		if (this.latencyMs) await delay(this.latencyMs);
		if (fault === 'drop') return request.socket.destroy();
		if (typeof fault === 'object' && fault.text !== undefined) {
			return response.status(fault.status).set(fault.headers).send(fault.text);
		}

		if (this.version !== 'unversioned') {
			response.set({
				'BCTRL-Version': this.version,
				'BCTRL-Request-Id': requestId,
				...limitHeaders,
			});
		}
		if (typeof fault === 'object') {
			const { status, code = 'server.error', message = 'An injected fault' } = fault;
			const { body } = this.gateway.refusal(new Refusal(status, code, message), requestId);
			return response.status(status).set(fault.headers).json(body);
		}
		const { status = 200, body } = await this.gateway.answer(route, request, requestId);
		const isFile = Buffer.isBuffer(body);
		if (!fault) return isFile ? sendFile(response, body) : response.status(status).json(body);
		if (fault === 'lose') return request.socket.destroy();
		const start = isFile ? body.subarray(0, body.length / 2) : '{"id":';
		return response.status(status).write(start, () => fault === 'cut' && request.socket.destroy());
	}

	private meter({ method, at }: Seen) {
		const limit = method === 'GET' ? undefined : this.rateLimit;
		const left = limit?.take(at) ?? 0;
		const [quota, remaining, reset] = limit ? [limit.perSecond, Math.max(left, 0), 1] : [0, 0, 0];
		const refusal: Fault = { status: 429, code: 'rate_limited', headers: { 'Retry-After': '1' } };
		return {
			limitHeaders: {
				'RateLimit-Limit': quota,
				'RateLimit-Remaining': remaining,
				'RateLimit-Reset': reset,
			},
			throttle: left < 0 ? refusal : undefined,
		};
	}
}

/** With no name, type or length, as the contract promises none. */
function sendFile(response: Response, bytes: Buffer): void {
	Readable.from(bytes).pipe(response.type('application/octet-stream'));
}
