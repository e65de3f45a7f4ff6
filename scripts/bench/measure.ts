import { execFile } from 'node:child_process';
import type { Server, Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';

import { until } from '../../harness/n8n/service';
import { API_KEY } from '../../harness/stand-in';
import { newState, type Json } from '../../harness/stand-in/state';
import type { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, itemsFromRequest, node, post } from '../../harness/workflows';
import type { Case } from './cases';

export const median = (values: number[]) =>
	values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Runs the sides in turn, with the other one first in every second pair. Gives each side's results. */
export async function alternate<T>(runs: Array<() => Promise<T>>, pairs: number): Promise<T[][]> {
	const sides = runs.map((run) => ({ run, results: [] as T[] }));
	for (let pair = 0; pair < pairs; pair++) {
		for (const { run, results } of pair % 2 ? sides.toReversed() : sides) results.push(await run());
	}
	return sides.map(({ results }) => results);
}

/** How many times as fast ours is, as the median over the pairs. */
export const ratioOf = ([ours, theirs]: Array<Array<{ ms: number }>>): string =>
	`${median(ours.map(({ ms }, pair) => theirs[pair].ms / ms)).toFixed(2)}x`;

export function emptyStandIn({ api }: TestN8n): void {
	for (const stored of Object.values(api.state.tools)) api.tools.delete(stored);
	Object.assign(api.state, { agents: {}, files: {}, tasks: {}, calls: {} });
	Object.assign(api.state, { subaccounts: {}, spendingCaps: {} });
	api.state.browsers.splice(2);
	const fresh = newState();
	for (const kind of ['spaces', 'secrets'] as const) api.state[kind].splice(fresh[kind].length);
	api.limitWrites();
	api.requests = [];
}

/** Makes each new connection wait before the server's TLS sees it. One that is kept open waits only once. */
export function delayHandshakes(server: Server, ms: () => number): void {
	const [accept] = server.listeners('connection');
	server.removeAllListeners('connection').on('connection', (socket: Socket) => {
		if (ms() === 0) accept.call(server, socket);
		else setTimeout(() => accept.call(server, socket), ms());
	});
}

async function httpNodes(n8n: TestN8n, steps: Json[]): Promise<Json[]> {
	const httpBearerAuth = await n8n.editor.addCredential('Bearer', 'httpBearerAuth', {
		token: API_KEY,
	});
	const authentication = {
		authentication: 'genericCredentialType',
		genericAuthType: 'httpBearerAuth',
	};
	return steps.map(({ url, ...step }, index) => ({
		...builtIn(`HTTP ${index}`, 'httpRequest', 4.5, {
			...step,
			...authentication,
			url: `${url.includes('{{') ? '=' : ''}${n8n.api.url}${url}`,
		}),
		credentials: { httpBearerAuth },
	}));
}

function looped(start: Json[], body: Json[]): Json {
	const workflow = chain(...start, builtIn('Loop', 'splitInBatches', 3, { batchSize: 1 }), ...body);
	// A loop's first output is "done".
	workflow.connections.Loop.main.unshift([]);
	workflow.connections[body.at(-1).name] = { main: [[{ node: 'Loop', type: 'main', index: 0 }]] };
	return workflow;
}

/** Publishes one side of a case, and gives a function that runs it once. */
export async function contender(n8n: TestN8n, work: Case, side: 'ours' | 'http') {
	const nodes =
		side === 'ours' ? [node('BCTRL', 'bctrl', work.ours)] : await httpNodes(n8n, work.http ?? []);
	const path = nodes[0].id;
	const start = [...itemsFromRequest(path, 'noData'), ...(work.before ? [work.before] : [])];
	const loops = side === 'http' && work.httpLoops;
	const workflowId = await n8n.publish(loops ? looped(start, nodes) : chain(...start, ...nodes));

	let runs = 0;
	return async () => {
		emptyStandIn(n8n);
		const items = work.prepare(n8n.api, side);
		// The reply comes when the run ends. Polling n8n for that would take CPU from the node.
		const send = async () => await post(`${n8n.editor.url}/webhook/${path}`, { items });
		await until('the webhook', async () => (await send()).status !== 404);
		const id = await n8n.editor.nthExecution(workflowId, ++runs);
		const { error, runData, output } = await n8n.editor.finished(id);

		if (error) throw new Error(`${work.name}, ${side}: ${error.message}`);
		if (side === 'ours' && output('BCTRL').length !== (work.outputs ?? items.length)) {
			throw new Error(`${work.name} gave ${output('BCTRL').length} items`);
		}
		if (work.isDone?.(n8n.api, side) === false) throw new Error(`${work.name}, ${side}: not done`);
		const steps = nodes.flatMap(({ name }) => runData[name]);
		return {
			startedAt: steps[0].startTime as number,
			ms: steps.reduce((sum, { executionTime }) => sum + executionTime, 0),
			requests: n8n.api.requests.length,
			refused: n8n.api.requests.filter(({ status }) => status === 429).length,
		};
	};
}

/** In a fresh n8n, since a process keeps the memory that an earlier run made it take. */
export async function peakMegabytes(n8n: TestN8n, run: () => Promise<unknown>): Promise<number> {
	await n8n.restart();
	let peak = 0;
	const sampler = setInterval(async () => {
		const { stdout } = await promisify(execFile)('ps', [
			'-o',
			'rss=',
			'-p',
			String(n8n.server.pid),
		]);
		peak = Math.max(peak, Number(stdout));
	}, 50);
	await run().finally(() => clearInterval(sampler));
	return Math.round(peak / 1024);
}

/** The longest time for which n8n answers nobody else while the node runs. */
export async function longestStall(
	n8n: TestN8n,
	run: () => Promise<{ startedAt: number; ms: number }>,
): Promise<number> {
	const answers: number[] = [];
	let isRunning = true;
	const asking = (async () => {
		while (isRunning) {
			await n8n.editor.fetch('/healthz');
			answers.push(Date.now());
			await delay(10);
		}
	})();
	const { startedAt, ms } = await run().finally(() => (isRunning = false));
	await asking;
	const during = answers.filter((at) => at > startedAt && at < startedAt + ms);
	const times = [startedAt, ...during, startedAt + ms];
	return Math.max(...times.slice(1).map((at, before) => at - times[before]));
}
