import fc from 'fast-check';

import { aiNode, attach } from '../../harness/agents';
import { until } from '../../harness/n8n/service';
import { byId, byName, callWithJson } from '../../harness/parameters';
import type { Fault } from '../../harness/stand-in';
import { ACCESS_MARKER } from '../../harness/stand-in/browserState';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, node, post } from '../../harness/workflows';
import { first } from '../support/faults';
import { addJitter } from '../support/jitter';
import { mcpClient } from '../../harness/mcpClient';
import { useWorkers } from '../support/worker';

const browsing = () => [
	node('Browser', 'bctrl', { resource: 'browser', operation: 'start' }),
	node(
		'Read',
		'bctrl',
		callWithJson('stagehand.extract', {
			inputJson: '{ "instruction": "Price" }',
			options: { browser: byId('={{ $json.browser.id }}'), pageUrl: 'https://example.com/' },
		}),
	),
];

const n8n = new TestN8n();
const workers = useWorkers(n8n, { count: 2, workerEnv: { N8N_CONCURRENCY_PRODUCTION_LIMIT: '3' } });

async function inSubWorkflow() {
	const trigger = builtIn('Called', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
	const workflowId = byId(await n8n.publish(chain(trigger, ...browsing())));
	return [builtIn('Sub', 'executeWorkflow', 1.2, { workflowId })];
}

const CASES = [
	...['success', 'failure', 'timeout', 'stop', 'stop in start-up'].map((ending) => [
		ending,
		'workflow',
	]),
	...['success', 'failure', 'stop'].map((ending) => [ending, 'sub-workflow']),
];
const fault = fc.constantFrom<Fault | undefined>('lose', 'cut', undefined);
const faults = fc.sample(fc.array(fault, { maxLength: 3 }), { seed: 2027, numRuns: CASES.length });

test.each(CASES)('on a worker, no browser outlasts the %s of a %s', async (ending, place) => {
	const { api, editor } = n8n;
	const isSub = place === 'sub-workflow';
	const before = api.browsers.created.length;
	let goOn: ((result: object) => void) | undefined;
	const hang = async () => await new Promise((resolve) => (goOn = resolve));
	const read = { success: () => ({}), failure: () => Promise.reject(new Error('Broken')) };
	api.browsers.startUp = ending === 'stop in start-up' ? hang : () => {};
	api.calls.behaviours.set('stagehand.extract', read[ending] ?? hang);
	api.intercept = first(faults.pop() ?? []);

	const path = `${ending} ${place}`.replaceAll(' ', '-');
	const start = builtIn('Start', 'webhook', 2, { httpMethod: 'POST', path });
	const workflow = chain(start, ...(isSub ? await inSubWorkflow() : browsing()));
	if (ending === 'timeout') Object.assign(workflow.settings, { executionTimeout: 4 });
	const id = await n8n.publish(workflow);
	await post(`${editor.url}/webhook/${path}`, {});
	const execution = await editor.nthExecution(id, 1);
	if (ending.startsWith('stop')) {
		await until('the work', () => goOn);
		await editor.request('POST', `/executions/${execution}/stop`);
		// n8n lets a sub-workflow run on to its own end.
		if (isSub) goOn?.({});
	}
	const { status, saved } = await editor.finished(execution);

	await until('the clean-up', () => api.browsers.created.every((each) => each.isDeleted), 20_000);
	expect(api.browsers.created).toHaveLength(before + 1);
	expect(status).toMatch({ success: 'success', failure: 'error' }[ending] ?? /canceled|error/);
	expect([saved, n8n.server.log, ...workers.map(({ log }) => log)].join()).not.toContain(
		ACCESS_MARKER,
	);
});

test('on a worker, no browser outlasts a call through MCP Server Trigger', async () => {
	n8n.api.intercept = n8n.api.browsers.startUp = () => {};
	const trigger = { ...aiNode('MCP', 'mcpTrigger', 2, { path: 'mcp' }), webhookId: 'mcp' };
	const toolkit = node('Toolkit', 'bctrlToolkit', { tools: ['browser.pages.open'] });
	await n8n.publish(attach(chain(trigger), toolkit, 'ai_tool', 'MCP'));
	const client = await mcpClient(`${n8n.editor.url}/mcp/mcp`);

	const { content } = await client.call('browser_pages_open', { url: 'https://example.com/' });
	expect(content[0].text).toMatch(/example.com.*now gone/);
	expect(n8n.api.browsers.running).toEqual(['checkout']);
});

test.each(['stagehand.extract', 'computer.use'])(
	'two workers in one saved browser never give the wrong page for %s',
	async (tool) => {
		const { api, editor } = n8n;
		const takesPageId = tool === 'stagehand.extract';
		addJitter(api, 2027, 40);
		const behave = api.calls.behaviours.get('stagehand.extract');
		let arrived = 0;
		api.calls.behaviours.set(tool, async (input, browser) => {
			// In one worker, calls without a pageId take turns. So two at once are on both workers.
			arrived++;
			await until('both workers', () => arrived > (takesPageId ? 3 : 1));
			return await behave?.(input, browser);
		});
		const form = callWithJson(tool, {
			inputJson: JSON.stringify(takesPageId ? { instruction: 'Price' } : { action: 'screenshot' }),
			options: { browser: byName('checkout'), pageUrl: '={{ $json.body.url }}' },
		});
		const start = builtIn('Start', 'webhook', 2, {
			httpMethod: 'POST',
			path: tool,
			responseMode: 'lastNode',
		});
		await n8n.publish(
			chain(start, { ...node('Read', 'bctrl', form), onError: 'continueRegularOutput' }),
		);

		const urls = Array.from({ length: 12 }, (_, at) => `https://example.com/${at}`);
		const replies = await Promise.all(
			urls.map(async (url) => await post(`${editor.url}/webhook/${tool}`, { url })),
		);
		const verdicts = replies.map(({ data: { result, error } }, at) =>
			result ? String(result.value.url === urls[at]) : error.replace(/ of page_.*/, ''),
		);
		expect(new Set(verdicts)).toEqual(
			new Set(takesPageId ? ['true'] : ['true', 'Another page came in front']),
		);
	},
);
