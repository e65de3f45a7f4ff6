import { stringify } from 'flatted';

import { byId, byName, callWithJson, fromItem, HOOK_URL } from '../../../harness/parameters';
import { setUp } from '../../support/engine';
import { first, outage } from '../../support/faults';

const AS_AGENT_TOOL = { type: 'n8n-nodes-bctrl.bctrlTool' };

test.concurrent('what a failed run keeps for its retry holds no input and no result', async () => {
	const { api, engine } = await setUp();
	api.seed('shop.order');
	api.calls.behaviours.set('shop.order', () => 'private result');
	api.intercept = first([undefined, ...outage('lose')]);
	const items = Array(2).fill({ password: 'private input' });
	const { saved } = await engine.run(callWithJson('shop.order'), { items });

	const kept = stringify(saved.executionData?.contextData);
	expect(kept).toContain(Object.keys(api.state.calls)[0]);
	expect(kept).not.toContain('private');
});

describe("a served tool's token", () => {
	const token = 'ab12'.repeat(16);
	const url = `https://n8n.example.com/webhook/1/webhook?token=${token}`;
	const tool = byName('served.tool');

	async function withServedTool() {
		const { api, engine } = await setUp();
		api.seed('served.tool', { implementation: { type: 'webhook', url } });
		return { api, engine };
	}

	test.concurrent.each([
		{ operation: 'get', tool },
		{ operation: 'getAll', simplify: true },
		{ operation: 'update', tool, updateFields: { timeoutMs: 5 } },
		callWithJson('served.tool'),
	])('is hidden by $operation', async (parameters) => {
		const { api, engine } = await withServedTool();
		api.calls.behaviours.set('served.tool', () => Promise.reject(new Error(`${url} is down`)));
		const saved = stringify((await engine.run(parameters)).saved);

		expect(saved).toContain('token=hidden');
		expect(saved).not.toContain(token);
	});

	test.concurrent('survives an update', async () => {
		const { api, engine } = await withServedTool();
		await engine.output({ operation: 'update', tool, updateFields: { timeoutMs: 5 } });
		expect(api.stored('served.tool')[0].tool.implementation).toMatchObject({ url, timeoutMs: 5 });
	});

	test.concurrent.each([
		{ operation: 'upsert', name: 'served.tool', url: HOOK_URL },
		{ operation: 'upsert', name: 'served.tool', implementationType: 'code', source: '// new' },
		{ operation: 'update', tool, updateFields: { url: HOOK_URL } },
	])('is not overwritten by $operation', async (parameters) => {
		const { api, engine } = await withServedTool();
		const { error, saved } = await engine.run(parameters);
		expect([error.message, api.writes]).toEqual([expect.stringMatching(/served by an n8n/), []]);
		expect(stringify(saved)).not.toContain(token);
	});

	test.concurrent('keeps the tool from being copied', async () => {
		const { api, engine } = await withServedTool();
		const items = await engine.output({ operation: 'get', tool });
		expect(await engine.failure(fromItem('upsert', { space: byId('staging') }), { items })).toMatch(
			/served by n8n, whose workflow a copy would run too/,
		);
		expect(api.writes).toEqual([]);
	});
});

test.concurrent(
	"a question's link comes only with that one question, and never to a model",
	async () => {
		const { engine } = await setUp();
		const ask = callWithJson('human.request', { options: { onQuestion: 'return' } });
		const asked = { items: [{ prompt: 'Go?' }] };
		const items = await engine.output(ask, asked);
		const get = { resource: 'toolCall', operation: 'get', toolCallId: '={{ $json.call.id }}' };
		const getAll = { resource: 'toolCall', operation: 'getAll' };
		const outputs = [
			items,
			await engine.output(get, { items }),
			await engine.output(getAll),
			await engine.output(ask, { ...asked, node: AS_AGENT_TOOL }),
			await engine.output(get, { items, node: AS_AGENT_TOOL }),
		];

		expect(outputs.map(([{ call }]) => call.inputRequest.prompt)).toEqual(Array(5).fill('Go?'));
		expect(outputs.map((output) => JSON.stringify(output).includes('grants-access'))).toEqual([
			true,
			true,
			false,
			false,
			false,
		]);
	},
);

test.concurrent('a model gets the result without the record of the call', async () => {
	const { api, engine } = await setUp();
	api.seed('shop.order');
	api.calls.behaviours.set('shop.order', () => ({ euros: 7 }));
	expect(await engine.output(callWithJson('shop.order'), { node: AS_AGENT_TOOL })).toEqual([
		{ result: { euros: 7 } },
	]);
});
