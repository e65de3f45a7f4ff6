import { until } from '../../../../harness/n8n/service';
import { byId, byName, callWithJson } from '../../../../harness/parameters';
import { PAGE_TOOLS } from '../../../../harness/stand-in/pages';
import type { Json } from '../../../../harness/stand-in/state';
import { CONTINUE, RETRY, setUp } from '../../../support/engine';
import { first, outage } from '../../../support/faults';
import { runFlow } from '../../../support/flow';
import { addJitter, interruptWithPage } from '../../../support/jitter';

const rows = (...names: unknown[]) => names.map((name) => ({ url: `https://example.com/${name}` }));
const ROWS = rows('a', 'b', 'c');
const URLS = ROWS.map(({ url }) => url);
const OPENING = { pageUrl: '={{ $json.url }}' };

const call = (tool: string, input: Json, options: Json = {}) =>
	callWithJson(tool, {
		inputJson: typeof input === 'string' ? input : JSON.stringify(input),
		options: { browser: byName('checkout'), ...options },
	});
const extract = (options?: Json) => call('stagehand.extract', { instruction: 'Price' }, options);
const shoot = (options?: Json) => call('computer.use', { action: 'screenshot' }, options);
const start = (more: Json = {}) => ({ resource: 'browser', operation: 'start', ...more });
const dropFields = () => ({});

const urlsIn = (output: Json[]) => output.map(({ result }) => result.value.url);
const tabs = (api, name = 'checkout') => api.browsers.named(name).pages.map(({ url }) => url);
const callsOf = (api, tool) =>
	Object.values<Json>(api.state.calls).filter(({ call }) => call.tool === tool);

/** Has computer.use tell in its result which page was in front. */
async function setUpWithScreen() {
	const { api, engine } = await setUp();
	api.calls.behaviours.set('computer.use', PAGE_TOOLS['stagehand.extract']);
	return { api, engine };
}

/** A node that holds its execution until it is opened. */
function gate() {
	let open!: () => void;
	let isReached = false;
	const opened = new Promise<void>((resolve) => (open = resolve));
	const step = async (json: Json) => {
		isReached = true;
		await opened;
		return json;
	};
	return { step, open, reached: async () => await until('the gate', () => isReached) };
}

describe('an item stays on its page', () => {
	test.concurrent('through later Calls of every kind, and the last page stays open', async () => {
		const { api } = await setUpWithScreen();
		api.seed('crm.lookup');
		api.calls.behaviours.set('crm.lookup', () => ({}));
		const { outputOf, failure } = await runFlow(
			api,
			[
				extract(OPENING),
				shoot(),
				call('browser.pages.list', {}),
				call('crm.lookup', {}, { browser: undefined }),
				extract(),
			],
			{ items: ROWS },
		);
		expect(failure).toBeUndefined();
		for (const node of ['N1', 'N2', 'N5']) expect(urlsIn(outputOf(node))).toEqual(URLS);
		expect(outputOf('N5').map(({ page }) => page)).toEqual(outputOf('N1').map(({ page }) => page));
		expect(callsOf(api, 'browser.pages.activate')).toHaveLength(3);
		expect(tabs(api)).toEqual([URLS[2]]);
	});

	test.concurrent('that the tool browser.pages.open gave it, until it closes it', async () => {
		const { api } = await setUpWithScreen();
		const open = call('browser.pages.open', '={{ $json }}');
		const { outputOf, output, hints } = await runFlow(
			api,
			[open, shoot(), call('browser.pages.close', {})],
			{ items: ROWS },
		);
		expect(urlsIn(outputOf('N2'))).toEqual(URLS);
		expect([output.map(({ page }) => page), tabs(api), hints]).toEqual([
			Array(3).fill(undefined),
			[],
			[],
		]);
	});

	test.concurrent(
		'after a node that drops it: by Page ID, or else it is refused, also in a retry',
		async () => {
			const { api } = await setUpWithScreen();
			const steps = [extract(OPENING), dropFields, extract()];
			const refused = await runFlow(api, steps, { items: ROWS });
			const retried = await runFlow(api, steps, { retryOf: refused.saved });
			for (const { failure } of [refused, retried])
				expect(failure).toMatch(/not clear which page.*'Page ID'/);
			expect(callsOf(api, 'stagehand.extract')).toHaveLength(3);

			const byPageId = shoot({ pageId: "={{ $('N1').item.json.page.id }}" });
			const { output } = await runFlow(api, [extract(OPENING), dropFields, byPageId], {
				items: ROWS,
			});
			expect(urlsIn(output)).toEqual(URLS);
		},
	);

	test.concurrent(
		"the only page needs no field, and another service's page is ignored",
		async () => {
			const { api } = await setUp();
			const steps = [extract(OPENING), () => ({ page: { id: '1234' } }), extract()];
			expect(urlsIn((await runFlow(api, steps, { items: [ROWS[0]] })).output)).toEqual([URLS[0]]);
		},
	);

	test.concurrent(
		"in a loop, an item whose page did not open does not get the last round's",
		async () => {
			const { engine } = await setUp();
			const pageUrl = "={{ ['https://example.com/a', 'not a page'][$runIndex] }}";
			const nodes = { Open: { parameters: extract({ pageUrl }), ...CONTINUE } };
			const canvas = { nodes, links: ['Start>Open', 'Start>Open', 'Open>BCTRL'] };
			expect(await engine.failure(extract(), { canvas })).toMatch(/the item has failed/);
		},
	);

	test.concurrent('a failed item stays on its page', async () => {
		const { api } = await setUpWithScreen();
		api.calls.behaviours.set('stagehand.act', () => ({ success: false }));
		const act = { ...call('stagehand.act', { instruction: 'Buy' }, OPENING), node: CONTINUE };
		expect(urlsIn((await runFlow(api, [act, shoot()], { items: ROWS })).output)).toEqual(URLS);
	});

	test.concurrent(
		"an item whose page did not open does not get an earlier execution's",
		async () => {
			const { api } = await setUp();
			const steps = [{ ...extract(OPENING), node: CONTINUE }, extract()];
			await runFlow(api, steps, { items: [ROWS[0]] });
			const { failure } = await runFlow(api, steps, { items: [{ url: 'not a page' }] });
			expect(failure).toMatch(/not clear which page.*the item has failed/);
			expect(urlsIn((await runFlow(api, [extract()])).output)).toEqual([URLS[0]]);
		},
	);

	test.concurrent('the only page is not taken while another execution uses it', async () => {
		const { api } = await setUp();
		const { step, open, reached } = gate();
		const other = runFlow(api, [extract(OPENING), step], { items: [ROWS[0]] });
		await reached();
		expect((await runFlow(api, [extract()])).failure).toMatch(/another item's.*'Page ID'/);
		open();
		await other;
	});

	test.concurrent('a failure on a page does not advise a retry, for which it is gone', async () => {
		const { api } = await setUp();
		let calls = 0;
		api.calls.behaviours.set('stagehand.act', () => ({ success: ++calls !== 2 }));
		const act = call('stagehand.act', { instruction: 'Buy' });
		const { failure } = await runFlow(api, [extract(OPENING), act], { items: ROWS });
		expect(failure).toMatch(/Items done: 0 /);
		expect(failure).not.toMatch(/retry this one/);
	});

	test.concurrent('in a browser of its own, without checks of the page in front', async () => {
		const { api, engine } = await setUpWithScreen();
		const browser = byId("={{ $('N1').item.json.browser.id }}");
		const pageUrl = "={{ $('N0').item.json.url }}";
		const steps = [start(), extract({ browser, pageUrl }), dropFields, shoot({ browser })];
		expect(urlsIn((await runFlow(api, steps, { items: ROWS })).output)).toEqual(URLS);
		// For each item a start, five calls with their results, and a delete. Each Call reads its tool.
		expect(api.requests).toHaveLength(3 * 12 + 2 * 2);

		api.requests = [];
		const output = await engine.output(shoot({ browser: undefined, ...OPENING }), { items: ROWS });
		expect(output[0].page).toEqual({
			id: expect.stringMatching(/^page_/),
			browserId: output[0].call.runtimeId,
		});
		expect(api.requests).toHaveLength(3 * 8 + 2);
	});

	test.concurrent("a page of another browser is not taken for this one's", async () => {
		const { api } = await setUp();
		const { output } = await runFlow(
			api,
			[extract({ browser: undefined, ...OPENING }), extract()],
			{ items: [ROWS[0]] },
		);
		expect(urlsIn(output)).toEqual(['about:blank']);
	});

	test.concurrent(
		'from a run in the editor to the next step; after any other run, the cause is named',
		async () => {
			const { api, engine } = await setUpWithScreen();
			for (const how of [{ upTo: 'N1' }, { mode: 'manual' as const }]) {
				const { output } = await runFlow(api, [extract(OPENING)], { items: ROWS, ...how });
				expect(urlsIn(await engine.output(shoot(), { items: output }))).toEqual(URLS);
			}

			const whole = await runFlow(api, [extract(OPENING)], { items: ROWS });
			expect(await engine.failure(shoot(), { items: whole.output })).toMatch(
				/close when the execution or sub-workflow that opened them ends/,
			);
			expect(await engine.failure(shoot())).toMatch(
				/not clear which page is meant, as 6 were open/,
			);
		},
	);

	test.concurrent.each([
		[extract({ ...OPENING, pageId: 'p' }), /More than one of 'Page URL', 'Page ID'/],
		[extract({ browser: undefined, pageId: 'p' }), /'Page ID' needs a browser.*'Browser'/],
		[extract({ pageId: "={{ '' }}" }), /'Page ID' is blank/],
		[
			call('stagehand.extract', { instruction: 'Price', pageId: 'p' }, OPENING),
			/More than one of.*input's pageId/,
		],
	])('refuses before it starts anything: %#', async (form, message) => {
		const { api, engine } = await setUp();
		expect(await engine.failure(form, { items: ROWS })).toMatch(message);
		expect(api.writes).toEqual([]);
	});

	test.concurrent('a tool without pageId must be waited for among several pages', async () => {
		const { api } = await setUp();
		const run = async (form) => await runFlow(api, [extract(OPENING), form], { items: ROWS });
		expect((await run(shoot({ wait: false }))).failure).toMatch(/Turn 'Wait for Result' on/);
		expect((await run(extract({ wait: false }))).status).toBe('success');
	});
});

describe('when something else changes the page in front', () => {
	test.concurrent('the call fails, and no retry repeats it or turns it green', async () => {
		const { api } = await setUp();
		interruptWithPage(api, 'computer.use');
		const steps = [{ ...shoot(OPENING), node: RETRY }];
		const failed = await runFlow(api, steps, { items: [ROWS[0]] });
		const checkout = api.browsers.named('checkout');
		PAGE_TOOLS['browser.pages.close']({}, checkout);
		const retried = await runFlow(api, steps, { retryOf: failed.saved });

		for (const { failure } of [failed, retried])
			expect(failure).toMatch(/Another page came in front.*Tool call ID/);
		expect(callsOf(api, 'computer.use')).toHaveLength(1);
	});

	test.concurrent.each([
		['lose', shoot, false],
		['drop', shoot, false],
		['drop', shoot, true],
		['lose', extract, true],
		['drop', extract, true],
	] as const)(
		'a call that got no answer is sent again only to its own page: %#',
		async (fault, form, isCovered) => {
			const { api } = await setUpWithScreen();
			api.intercept = first(outage(fault), ({ path }) => /(use|extract)\/calls/.test(path));
			const { saved } = await runFlow(api, [form(OPENING)], { items: [ROWS[0]] });
			if (isCovered) await runFlow(api, [shoot(OPENING)], { items: [ROWS[1]], mode: 'manual' });
			const { output, failure } = await runFlow(api, [form(OPENING)], { retryOf: saved });

			const isRefused = isCovered && form === shoot;
			expect(failure ?? urlsIn(output)[0]).toMatch(isRefused ? /no longer in front/ : URLS[0]);
			const made = Object.values<Json>(api.state.calls).filter(
				({ result }) => result?.value?.url === URLS[0],
			);
			expect(made).toHaveLength(isRefused ? 0 : 1);
		},
	);
});

test.concurrent(
	'of 50 pages one stays, and one that was closed meanwhile is no failure',
	async () => {
		const { api } = await setUp();
		const items = rows(...Array(50).keys());
		const closeFirst = ({ page, result }) =>
			result.value.url === items[0].url
				? PAGE_TOOLS['browser.pages.close']({ pageId: page.id }, api.browsers.named('checkout'))
				: {};
		const { status, hints } = await runFlow(api, [extract(OPENING), closeFirst], { items });
		expect([status, hints, tabs(api)]).toEqual(['success', [], [items[49].url]]);
	},
);

test.concurrent('25 executions with Page URL add no page to a running browser', async () => {
	const { api } = await setUp();
	PAGE_TOOLS['browser.pages.open']({}, api.browsers.named('checkout'));
	const run = async (row: Json) => await runFlow(api, [extract(OPENING)], { items: [row] });
	const runs = await Promise.all(rows(...Array(25).keys()).map(run));
	expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(['success']));
	expect(tabs(api)).toEqual(['about:blank']);
});

test.concurrent('Page URL takes an address as a browser does', async () => {
	const { engine } = await setUp();
	const opened = {
		'https://example.com/Annual Report.pdf': 'https://example.com/Annual%20Report.pdf',
		' https://example.com/s?q=red shoes\n': 'https://example.com/s?q=red%20shoes',
		'www.example.com/a': 'https://www.example.com/a',
		'example.com:8443?q="50%"&f={a}#x#y': 'https://example.com:8443/?q=%2250%25%22&f=%7Ba%7D#x%23y',
		'//bücher.example/ä': 'https://xn--bcher-kva.example/%C3%A4',
		'https://example.com/a%20b c': 'https://example.com/a%20b%20c',
	};
	const refused = [
		'n/a',
		'12.5',
		'bob@example.com',
		'ftp://example.com',
		'a.com b.com',
		'https://a.com/ https://b.com/',
		'https://a.com/{{ id }}',
	];
	const items = [...Object.keys(opened), ...refused].map((url) => ({ url }));
	const output = await engine.output(extract(OPENING), { items, node: CONTINUE });
	expect(output.map(({ result, error }) => result?.value.url ?? error)).toEqual([
		...Object.values(opened),
		...refused.map(() => expect.stringContaining('is not the address of one web page')),
	]);
});

describe('executions that share a saved browser', () => {
	const browser = byName('archive');
	const runsOf = (api) =>
		api.browsers
			.named('archive')
			.runs.slice(1)
			.map(({ status }) => status);
	const stopped = async (api) =>
		await until('the stop', () => String(api.browsers.running) === 'checkout');

	test.concurrent.each([1, 2, 3, 4])(
		'each get their own pages, and the last stops it: seed %i',
		async (seed) => {
			const { api } = await setUp();
			const pause = addJitter(api, seed);
			api.calls.behaviours.set(
				'computer.use',
				api.calls.behaviours.get('stagehand.extract') as Json,
			);
			const dawdle = async (json) => await pause().then(() => json);
			const pageUrl = "={{ $('N0').item.json.url }}";
			const steps = [
				dawdle,
				start({ browser }),
				shoot({ browser, pageUrl }),
				dawdle,
				extract({ browser }),
				shoot({ browser }),
			];

			// The later ones come while the browser is in use, stopping or stopped.
			const customer = async (name: number) => {
				for (const round of [0, 1]) {
					const items = rows(`${name}-${round}-a`, `${name}-${round}-b`);
					const { outputOf, failure, hints } = await runFlow(api, steps, { items });
					expect([failure, hints]).toEqual([undefined, []]);
					for (const node of ['N3', 'N5', 'N6'])
						expect(urlsIn(outputOf(node))).toEqual(items.map(({ url }) => url));
				}
			};
			await Promise.all([...Array(seed).keys()].map(customer));
			await stopped(api);
		},
		120_000,
	);

	test.concurrent('it runs on for one that only calls in it', async () => {
		const { api } = await setUp();
		const [starter, caller] = [gate(), gate()];
		const one = runFlow(api, [
			start({ browser }),
			extract({ browser, pageUrl: URLS[0] }),
			starter.step,
		]);
		await starter.reached();
		const two = runFlow(api, [
			extract({ browser, pageUrl: URLS[1] }),
			caller.step,
			extract({ browser }),
		]);
		await caller.reached();

		starter.open();
		await one;
		expect(runsOf(api)).toEqual(['active']);
		caller.open();
		expect(urlsIn((await two).output)).toEqual([URLS[1]]);
		await stopped(api);
	});

	const pauses = async (json, context) =>
		await context.putExecutionToWait(new Date(4e12)).then(() => json);

	test.concurrent.each([
		['has Stop When Done off', [start({ browser, stopWhenDone: false })]],
		['pauses in a Wait', [start({ browser }), pauses]],
	])('it is not stopped under one that %s, and is by later ones', async (_what, steps) => {
		const { api, engine } = await setUp();
		const starter = gate();
		const one = runFlow(api, [start({ browser }), starter.step]);
		await starter.reached();
		await runFlow(api, steps);
		starter.open();
		await one;
		expect(runsOf(api)).toEqual(['active']);

		await engine.output({ resource: 'browser', operation: 'stop', browser });
		await engine.output(start({ browser }));
		await stopped(api);
	});
});
