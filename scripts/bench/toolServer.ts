import { aiNode } from '../../harness/agents';
import { mcpClient } from '../../harness/mcpClient';
import { until } from '../../harness/n8n/service';
import type { Json } from '../../harness/stand-in/state';
import type { TestN8n } from '../../harness/testN8n';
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
export async function timeToolServer(n8n: TestN8n): Promise<void> {
	emptyStandIn(n8n);
	const filter = encodeURIComponent(JSON.stringify({ status: ['new', 'running'] }));
	const isIdle = async () =>
		(await n8n.editor.request('GET', `/executions?filter=${filter}`)).results.length === 0;

	console.log(`\n| ${CALLS} calls (ours / MCP Server Trigger) | ms | Ratio |\n|---|--:|--:|`);
	for (const count of [5, 100]) {
		const calls = await contenders(n8n, count);
		for (const isBurst of [false, true]) {
			const runs = calls.map((call) => async () => {
				// Both reply before n8n has saved the execution.
				await until('the earlier executions', isIdle);
				const started = performance.now();
				const replies: Array<Promise<Json>> = [];
				while (replies.push(call()) < CALLS) if (!isBurst) await replies.at(-1);
				const text = JSON.stringify(await Promise.all(replies));
				if (text.match(/echoed/g)?.length !== CALLS) throw new Error(`The calls gave ${text}`);
				return { ms: performance.now() - started };
			});
			for (const run of runs) await run();
			const sides = await alternate(runs, PAIRS);
			const times = sides.map((results) => Math.round(median(results.map(({ ms }) => ms))));
			const work = `${count} tools, ${isBurst ? 'in a burst' : 'one at a time'}`;
			console.log(`| ${work} | ${times.join(' / ')} | ${ratioOf(sides)} |`);
		}
	}
}
