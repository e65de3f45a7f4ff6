import type { ServerOptions } from 'node:https';

import { agentWorkflow, aiNode } from '../../harness/agents';
import { startMcpServer } from '../../harness/mcpServer';
import { until } from '../../harness/n8n/service';
import { named } from '../../harness/parameters';
import { startScriptedModel } from '../../harness/scriptedModel';
import type { Json } from '../../harness/stand-in/state';
import type { TestN8n } from '../../harness/testN8n';
import { itemsFromRequest, node, post } from '../../harness/workflows';
import { schemaOf } from './cases';
import { alternate, emptyStandIn, median, ratioOf } from './measure';

const PAIRS = 5;
const TOOLS = named(100).map(({ name }) => ({ name, description: name, inputSchema: schemaOf(5) }));
const CALLED = TOOLS.slice(0, 10).map(({ name }) => name.replace('.', '_'));
const INPUT = { field0: 'echoed' };

/** Times an AI Agent that makes ten calls, a turn each, through BCTRL Toolkit and through MCP Client Tool. */
export async function timeToolkit(n8n: TestN8n, tls: ServerOptions): Promise<void> {
	const { api, editor } = n8n;
	emptyStandIn(n8n);
	for (const { name, ...fields } of TOOLS) {
		api.seed(name, fields);
		api.calls.behaviours.set(name, (input) => input);
	}
	const mcpTools = TOOLS.map((tool) => ({ ...tool, name: tool.name.replace('.', '_') }));
	const mcp = await startMcpServer(mcpTools, api.latencyMs, tls);
	const model = await startScriptedModel();
	const openAiApi = await editor.addCredential('Model', 'openAiApi', {
		apiKey: 'x',
		url: model.url,
	});

	/** Publishes one side, and gives a function that runs it once. */
	async function contender(version: number, tool: Json, calls: Json[]) {
		const workflow = agentWorkflow(version, itemsFromRequest(tool.id), tool, openAiApi);
		await n8n.publish(workflow);
		const send = async () => await post(`${editor.url}/webhook/${tool.id}`, { items: [{}] });
		const run = async () => {
			model.script.calls = calls;
			api.requests = [];
			mcp.seen.requests = 0;
			const started = performance.now();
			const { status, data } = await send();
			const ms = performance.now() - started;
			if (status === 404) return undefined;
			const isRight = data[0]?.output.match(/echoed/g)?.length === calls.length;
			if (isRight && model.script.tools.length === TOOLS.length) {
				return { ms, requests: api.requests.length + mcp.seen.requests };
			}
			throw new Error(`${tool.name} gave ${JSON.stringify(data)}`);
		};
		return async () => await until('the webhook', run);
	}

	console.log('\n| 100 tools, ten calls (ours / MCP Client Tool) | ms | Ratio | Requests |');
	console.log('|---|--:|--:|--:|');
	try {
		for (const version of [3.1, 2.2]) {
			const toolkit = node('Toolkit', 'bctrlToolkit', { include: 'custom' });
			const client = aiNode('MCP', 'mcpClientTool', 1.4, { endpointUrl: mcp.url });
			const runs = [
				await contender(
					version,
					toolkit,
					CALLED.map((name) => [name, { toolInput: INPUT }]),
				),
				await contender(
					version,
					client,
					CALLED.map((name) => [`MCP_${name}`, INPUT]),
				),
			];
			for (const run of runs) await run();
			const sides = await alternate(runs, PAIRS);
			const both = (figure: 'ms' | 'requests') =>
				sides.map((results) => Math.round(median(results.map((each) => each[figure])))).join(' / ');
			console.log(
				`| AI Agent ${version} | ${both('ms')} | ${ratioOf(sides)} | ${both('requests')} |`,
			);
		}
	} finally {
		model.close();
		mcp.close();
	}
}
