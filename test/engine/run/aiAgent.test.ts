import { byName, callWithJson } from '../../../harness/parameters';
import type { Json } from '../../../harness/stand-in/state';
import { runAgent } from '../../support/aiAgent';
import { RETRY, setUp } from '../../support/engine';

const ITEMS = [{ price: 1 }, { price: 2 }];
const ORDER = callWithJson('shop.order', {
	inputJson: `={{ { price: $json.price, traced: $('Start').item.json.price, wish: $fromAI('wish') } }}`,
});
const agentTool = (parameters: Json): ['bctrlTool', Json] => ['bctrlTool', parameters];
const wish = () => [{ wish: 'Red', price: 999 }];

async function setUpShop() {
	const { api } = await setUp();
	api.seed('shop.order');
	api.calls.behaviours.set('shop.order', (input) => input);
	return api;
}

test.concurrent("on each turn, $json is the asking item and not the model's", async () => {
	const api = await setUpShop();
	const { told } = await runAgent(api, agentTool(ORDER), () => [...wish(), ...wish()], {
		items: ITEMS,
	});
	expect(told).toEqual(
		ITEMS.map(({ price }) => Array(2).fill({ result: { price, traced: price, wish: 'Red' } })),
	);
});

test.concurrent('each item stays on the page that it opened', async () => {
	const { api } = await setUp();
	const form = callWithJson("={{ $fromAI('name') }}", {
		inputJson: "={{ $fromAI('input', '', 'json') }}",
		options: { browser: byName('checkout') },
	});
	const items = ['a', 'b'].map((name) => ({ url: `https://example.com/${name}` }));
	const browse = ({ url }: Json) => [
		{ name: 'browser.pages.open', input: { url } },
		{ name: 'stagehand.extract', input: { instruction: 'Price' } },
	];
	const { told } = await runAgent(api, agentTool(form), browse, { items });
	expect(told.map(([, { result }]) => result.value)).toMatchObject(items);
});

describe.each([3, 2] as const)('under AI Agent %i', (version) => {
	test.concurrent.each([
		['a failed call', /Out of stock.*may have taken effect/, 'shop.order'],
		['a missing tool', /no tool named \\"order.canceled\\".*Check the spelling/, 'order.canceled'],
		['a wrong key', /API key/i, 'shop.order'],
	])('%s is told whole, logged as failed, and not repeated', async (what, message, tool) => {
		const api = await setUpShop();
		api.calls.behaviours.set('shop.order', () => Promise.reject(new Error('Out of stock')));
		if (what === 'a wrong key') api.intercept = () => ({ status: 401, code: 'auth.invalid' });
		const { told, logs, failure } = await runAgent(api, agentTool(callWithJson(tool)), () => [{}], {
			version,
			node: RETRY,
		});
		const text = version === 2 ? told[0][0] : JSON.stringify(told[0][0]);
		expect([failure, text]).toEqual([undefined, expect.stringMatching(message)]);
		expect(logs).toMatchObject([{ error: { message: expect.any(String) } }]);
		expect(Object.keys(api.state.calls)).toHaveLength(what === 'a failed call' ? 1 : 0);
	});
});

test.concurrent('under AI Agent 2, several items are refused', async () => {
	const api = await setUpShop();
	const { told } = await runAgent(api, agentTool(ORDER), wish, { version: 2, items: ITEMS });
	expect([told, api.writes]).toEqual([
		Array(2).fill([expect.stringMatching(/has 2 items.*Loop Over Items/)]),
		[],
	]);
});

/** n8n's own methods still see the real context. */
const without = (parts: Json) => (context: Json) =>
	new Proxy(context, {
		get(target, key) {
			const value = key in parts ? parts[key] : target[key];
			return typeof value === 'function' ? value.bind(target) : value;
		},
	});

test.concurrent.each([
	['what the execution has done', { runExecutionData: undefined }],
	[
		'what the agent has asked for',
		{
			runExecutionData: { resultData: { runData: {} }, executionData: { nodeExecutionStack: [] } },
		},
	],
	['which node is running', { getExecuteData: undefined }],
	['when a run ends', { additionalData: {} }],
	['when a run ends', { getExecutionCancelSignal: () => undefined }],
])('an n8n that does not tell %s gets a plain failure: %#', async (what, parts) => {
	const api = await setUpShop();
	const { told } = await runAgent(api, agentTool(ORDER), wish, {
		items: [ITEMS[0]],
		alter: without(parts),
	});
	expect([told, api.writes]).toEqual([
		[[{ error: expect.stringContaining(`does not tell the node ${what}`) }]],
		[],
	]);
});
