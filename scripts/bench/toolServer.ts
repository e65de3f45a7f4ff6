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

/** Times calls to one tool under BCTRL Tool Server, and under MCP Server Trigger in an open session. */
async function timeCalls(n8n: TestN8n, mode: string): Promise<void> {
	const filter = encodeURIComponent(JSON.stringify({ status: ['new', 'running'] }));
	const isIdle = async () =>
		(await n8n.editor.request('GET', `/executions?filter=${filter}`)).results.length === 0;

	for (const count of [5, 100]) {
		const calls = await contenders(n8n, count);
		for (const isBurst of [false, true]) {
			const runs = calls.map((call) => async () => {
				const started = performance.now();
				const replies: Array<Promise<Json>> = [];
				while (replies.push(call()) < CALLS) if (!isBurst) await replies.at(-1);
				const text = JSON.stringify(await Promise.all(replies));
				const replied = performance.now() - started;
				if (text.match(/echoed/g)?.length !== CALLS) throw new Error(`The calls gave ${text}`);
				// Both reply before n8n has saved the execution.
				while (!(await isIdle())) await delay(10);
				return { replied, saved: performance.now() - started };
			});
			for (const run of runs) await run();
			const sides = await alternate(runs, PAIRS);
			const cells = (['replied', 'saved'] as const).flatMap((figure) => {
				const times = sides.map((results) => results.map((each) => ({ ms: each[figure] })));
				const medians = times.map((results) => Math.round(median(results.map(({ ms }) => ms))));
				return [medians.join(' / '), ratioOf(times)];
			});
			const work = `${mode}, ${count} tools, ${isBurst ? 'in a burst' : 'one at a time'}`;
			console.log(`| ${[work, ...cells].join(' | ')} |`);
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
