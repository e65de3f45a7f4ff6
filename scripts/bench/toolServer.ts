import { setTimeout as delay } from 'node:timers/promises';

import { aiNode } from '../../harness/agents';
import { mcpClient } from '../../harness/mcpClient';
import { QueueMode } from '../../harness/queueMode';
import type { Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { echoTool, serving, withTools } from '../../harness/toolServer';
import { chain, post } from '../../harness/workflows';
import { alternate, emptyStandIn, median, ratioOf } from './measure';

const PAIRS = 5;
const CALLS = 20;
const PACES = ['with pauses', 'one after another', 'in a burst'] as const;
/** Time for n8n to finish what the last call left, as between an agent's turns. */
const PAUSE_MS = 100;
const INPUT = { text: 'echoed' };

/** Publishes the same tools both ways, and gives a function for each that calls the first. */
async function contenders(n8n: TestN8n, count: number): Promise<Array<() => Promise<Json>>> {
	const tools = () => Array.from({ length: count }, (_, at) => echoTool(`n${at}`));
	const namespace = `of${count}`;
	const id = await n8n.publish(serving(namespace, tools()));
	await n8n.editor.finished(await n8n.editor.nthExecution(id, 1));
	const { url } = n8n.api.stored(`${namespace}.n0`)[0].tool.implementation;

	const trigger = {
		...aiNode('Server', 'mcpTrigger', 2, { path: namespace }),
		webhookId: namespace,
	};
	await n8n.publish(withTools(chain(trigger), tools()));
	const mcp = await mcpClient(`${n8n.editor.url}/mcp/${namespace}`);
	return [
		async () => (await post(url, INPUT)).data,
		async () => await mcp.request('tools/call', { name: 'n0', arguments: INPUT }),
	];
}

/** Makes the calls at a pace, and gives the replies and the time spent waiting for them. */
async function makeCalls(call: () => Promise<Json>, pace: (typeof PACES)[number]) {
	const replies: Json[] = [];
	let ms = 0;
	while (replies.length < CALLS) {
		if (pace === 'with pauses') await delay(PAUSE_MS);
		const started = performance.now();
		const length = pace === 'in a burst' ? CALLS : 1;
		replies.push(...(await Promise.all(Array.from({ length }, call))));
		ms += performance.now() - started;
	}
	return { replies, ms };
}

/** Times calls to one tool under BCTRL Tool Server, and under MCP Server Trigger in an open session. */
async function timeCalls(n8n: TestN8n, mode: string): Promise<void> {
	const filter = encodeURIComponent(JSON.stringify({ status: ['new', 'running'] }));
	const isIdle = async () =>
		(await n8n.editor.request('GET', `/executions?filter=${filter}`)).results.length === 0;

	for (const count of [5, 100]) {
		const calls = await contenders(n8n, count);
		for (const pace of PACES) {
			const runs = calls.map((call) => async () => {
				const { replies, ms } = await makeCalls(call, pace);
				const repliedAt = performance.now();
				const text = JSON.stringify(replies);
				if (text.match(/echoed/g)?.length !== CALLS) throw new Error(`The calls gave ${text}`);
				// Both reply before n8n has saved the execution.
				while (!(await isIdle())) await delay(10);
				return { replied: ms, saved: ms + performance.now() - repliedAt };
			});
			for (const run of runs) await run();
			const sides = await alternate(runs, PAIRS);
			const cells = (['replied', 'saved'] as const).flatMap((figure) => {
				const times = sides.map((results) => results.map((each) => ({ ms: each[figure] })));
				const medians = times.map((results) => Math.round(median(results.map(({ ms }) => ms))));
				return [medians.join(' / '), ratioOf(times)];
			});
			console.log(`| ${[`${mode}, ${count} tools, ${pace}`, ...cells].join(' | ')} |`);
		}
	}
}

export async function timeToolServer(n8n: TestN8n): Promise<void> {
	console.log(
		`\n| ${CALLS} calls (ours / MCP Server Trigger) | ms to the last reply | Ratio | ms until all are saved | Ratio |\n|---|--:|--:|--:|--:|`,
	);
	emptyStandIn(n8n);
	await timeCalls(n8n, 'One process');

	const queue = new QueueMode(new TestN8n());
	try {
		await queue.start({ count: 2 });
		await timeCalls(queue.n8n, 'Two workers');
	} finally {
		await queue.stop();
	}
}
