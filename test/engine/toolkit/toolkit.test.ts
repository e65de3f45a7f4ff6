import { byName } from '../../../harness/parameters';
import { PAGE_TOOLS } from '../../../harness/stand-in/pages';
import type { Json } from '../../../harness/stand-in/state';
import { runAgent } from '../../support/aiAgent';
import { nodeTypes, RETRY, setUp } from '../../support/engine';
import { first, outage } from '../../support/faults';

const BROWSING = ['browser.pages.open', 'stagehand.extract', 'computer.use'];
const ITEMS = ['a', 'b', 'c'].map((name) => ({ url: `https://example.com/${name}` }));

const toolkit = (parameters: Json): ['bctrlToolkit', Json] => ['bctrlToolkit', parameters];
const call = (tool: string, toolInput: Json = {}) => ({ tool, toolInput });
const browse = ({ url }: Json) => [
	call('browser_pages_open', { url }),
	call('stagehand_extract', { instruction: 'Price' }),
];

async function setUpShop() {
	const { api } = await setUp();
	const inputSchema = { type: 'object', properties: { count: { type: 'integer' } } };
	api.seed('shop.order', { inputSchema });
	api.calls.behaviours.set('shop.order', (input) => input);
	return api;
}

test.concurrent("only the model's arguments reach a tool, and a failure is logged", async () => {
	const api = await setUpShop();
	const { told, logs } = await runAgent(
		api,
		toolkit({ include: 'custom', namespace: '={{ $json.shop }}' }),
		() => [call('shop_order', { count: '3' }), { tool: 'shop_order', shop: 'other' }],
		{ items: [{ shop: 'shop', toolInput: { count: 9 } }] },
	);
	expect(told).toEqual([
		[{ result: { count: 3 } }, { error: expect.stringMatching(/inside "toolInput".*again/) }],
	]);
	expect(logs.map(({ executionStatus }) => executionStatus)).toEqual(['success', 'error']);
});

test.concurrent('Retry On Fail repeats no call whose reply was lost', async () => {
	const api = await setUpShop();
	api.intercept = first(outage('lose'));
	const { told } = await runAgent(
		api,
		toolkit({ tools: ['shop.order'] }),
		() => [call('shop_order', { count: 1 })],
		{ node: RETRY },
	);
	expect([told, Object.keys(api.state.calls).length]).toEqual([[[{ result: { count: 1 } }]], 1]);
});

test.concurrent.each([undefined, byName('checkout')])(
	'each item stays on the page that it opened, in the browser %j',
	async (browser) => {
		const { api } = await setUp();
		const form = toolkit({ tools: BROWSING, options: { browser } });
		const { told } = await runAgent(api, form, browse, { items: ITEMS });

		expect(told.map(([, { result }]) => result.value)).toMatchObject(ITEMS);
		expect(api.browsers.created).toMatchObject(browser ? [] : [{ isDeleted: true }]);
		expect(api.browsers.named('checkout').pages).toHaveLength(browser ? 1 : 0);
	},
);

test.concurrent("an item whose page did not open does not get another item's", async () => {
	const { api } = await setUp();
	const items = [ITEMS[0], { url: 'not a page' }];
	api.calls.behaviours.set('browser.pages.open', async (input, browser) => {
		if (input.url !== ITEMS[0].url) throw new Error('No such host');
		return PAGE_TOOLS['browser.pages.open'](input, browser);
	});
	const { told } = await runAgent(api, toolkit({ tools: BROWSING }), browse, { items });
	expect(told.map(([, read]) => read)).toMatchObject([
		{ result: { value: ITEMS[0] } },
		{ error: expect.stringMatching(/another item's.*Open the page first/) },
	]);
});

test.concurrent('AI Agent 2 may have one item, and not several', async () => {
	const { api } = await setUp();
	const form = toolkit({ tools: BROWSING });
	const several = await runAgent(api, form, browse, { version: 2, items: ITEMS });
	expect([several.failure, api.writes]).toEqual([
		expect.stringMatching(/has 3 items.*Loop Over Items/),
		[],
	]);
	const { told } = await runAgent(api, form, browse, { version: 2, items: [ITEMS[0]] });
	expect(JSON.parse(told[0][1]).result.value).toMatchObject(ITEMS[0]);
});

test.concurrent('items that differ in their tools are refused', async () => {
	const api = await setUpShop();
	const form = toolkit({ include: 'custom', namespace: '={{ $json.shop }}' });
	const items = [{ shop: 'shop' }, { shop: 'other' }];
	const { failure } = await runAgent(api, form, () => [call('shop_order')], { items });
	expect([failure, api.writes]).toEqual([expect.stringMatching(/items differ.*Loop Over/), []]);
});

test.concurrent("a Space's name may hold spaces", async () => {
	const { api, engine } = await setUp();
	await engine.output({ resource: 'space', operation: 'getOrCreate', name: 'Client A' });
	api.seed('shop.order', {}, 'Client A');
	api.calls.behaviours.set('shop.order', () => 'Done');
	const form = toolkit({ include: 'custom', space: byName('Client A') });
	expect((await runAgent(api, form, () => [call('shop_order')])).told).toEqual([
		[{ result: 'Done' }],
	]);
});

test("the form names OpenAI's limit, for either choice of tools", async () => {
	await setUp();
	const { properties } = nodeTypes.getByNameAndVersion('n8n-nodes-bctrl.bctrlToolkit').description;
	expect(properties.find(({ name }) => name === 'include').hint).toMatch(/OpenAI.* 128 tools/);
});
