import { until } from '../../../../harness/n8n/service';
import { byId, byName, callWithJson } from '../../../../harness/parameters';
import { ACCESS_MARKER, newBrowser } from '../../../../harness/stand-in/browserState';
import { pictureOf } from '../../../../harness/stand-in/pages';
import { CONTINUE, FOR_MODEL, RETRY, setUp } from '../../../support/engine';
import { first, outage } from '../../../support/faults';

const browser = (operation, more = {}) => ({ resource: 'browser', operation, ...more });
const start = (more = {}) => browser('start', more);
const startArchive = (more = {}) => start({ browser: byName('archive'), ...more });
const never = async () => await new Promise(() => {});
const left = (api) => api.browsers.created.filter(({ isDeleted }) => !isDeleted);
const onlyCheckoutRuns = async (api) =>
	await until('the stop', () => String(api.browsers.running) === 'checkout', 10_000);

describe('Start', () => {
	test.concurrent('gives each item a ready browser, and deletes them at the end', async () => {
		const { api, engine } = await setUp();
		const options = { stealth: 'best', proxyCountry: ' de ', recording: true };
		const form = start({ options, space: byId('staging') });
		const { output, saved } = await engine.run(form, { items: [{}, {}] });

		const ready = {
			spaceId: api.space('staging'),
			currentRun: { status: 'active' },
			...{ stealth: 'best', recording: true, timeoutSeconds: 600, proxy: { country: 'DE' } },
		};
		expect(output).toMatchObject([{ browser: ready }, { browser: ready }]);
		expect(JSON.stringify(saved)).not.toContain(ACCESS_MARKER);
		expect([api.browsers.created.length, left(api)]).toEqual([2, []]);
	});

	test.concurrent('stops a saved browser that it started, and not one that ran', async () => {
		const { api, engine } = await setUp();
		const items = ['archive', 'checkout', 'archive'].map((name) => ({ name }));
		const output = await engine.output(start({ browser: byName('={{ $json.name }}') }), { items });

		expect(output).toMatchObject(
			items.map(({ name }) => ({ browser: { name, status: 'running' } })),
		);
		expect(JSON.stringify(output)).not.toContain(ACCESS_MARKER);
		await onlyCheckoutRuns(api);
		expect(api.writes.map(({ path, body }) => [path.split('/').pop(), body])).toEqual([
			['start', '{}'],
			['stop', '{}'],
		]);
	});

	test.concurrent('leaves it running when told to, and for the editor, which is told', async () => {
		const { api, engine } = await setUp();
		expect((await engine.run(start({ stopWhenDone: false }))).hints).toEqual([]);
		const { hints } = await engine.run(start(), { mode: 'manual', items: [{}, {}] });

		expect(hints).toEqual([expect.stringContaining('keeps running until its timeout')]);
		expect(left(api)).toMatchObject(
			Array(3).fill({
				browser: { status: 'running', timeoutSeconds: 600, expireAfterIdleDays: 1 },
			}),
		);
	});

	test.concurrent.each([start(), startArchive()])(
		"a failed start gives BCTRL's reason, and a retry starts anew",
		async (form) => {
			const { api, engine } = await setUp();
			let failures = 2;
			api.browsers.startUp = () => failures-- > 0 && Promise.reject('proxy_unreachable');

			expect(await engine.failure(form)).toMatch(
				/^The browser did not start: proxy_unreachable.*Browser ID: br_u/,
			);
			expect(await engine.output(form, { node: RETRY })).toHaveLength(1);
			await onlyCheckoutRuns(api);
			expect(left(api)).toEqual([]);
		},
	);

	test.concurrent("a quota that is used up gives BCTRL's reason", async () => {
		const { api, engine } = await setUp();
		api.browsers.quota = 2;
		expect(await engine.failure(start(), { items: [{}, {}] })).toMatch(
			/^Your plan allows 2 browsers at once.*concurrent_quota_exceeded/,
		);
		expect(left(api)).toEqual([]);
	});

	test.concurrent(
		'a start that is still queued when the time is up is undone, or else named',
		async () => {
			const { api, engine } = await setUp();
			api.browsers.admission = async () => await new Promise<void>(() => {});
			const options = { timeoutSeconds: 1 };

			const warnings: string[] = [];
			for (const form of [start({ options }), startArchive({ options })]) {
				const { error, hints } = await engine.run(form, { node: { ...RETRY, maxTries: 2 } });
				expect(error.message).toMatch(/is still queued after 1 s/);
				warnings.push(...hints);
			}
			const { id } = api.browsers.named('archive').browser;
			expect(warnings).toEqual([expect.stringMatching(`Could not be ended.*${id}.*still queued`)]);
			expect(left(api)).toEqual([]);
		},
	);

	test.concurrent.each([
		['temporary', start({ stopWhenDone: false })],
		['saved', startArchive()],
	])('Stop during the start-up of a %s browser ends it', async (_kind, form) => {
		const { api, engine } = await setUp();
		api.browsers.startUp = never;
		api.intercept = first(['lose']);
		const stopWhen = until('the start', () => api.browsers.running.length === 2);

		expect((await engine.run(form, { stopWhen })).status).toBe('canceled');
		await onlyCheckoutRuns(api);
		expect(left(api)).toEqual([]);
	});

	test.concurrent('lost replies start one browser, which is found and deleted', async () => {
		for (const node of [RETRY, {}]) {
			const { api, engine } = await setUp();
			api.intercept = first(outage('lose'));
			const { status } = await engine.run(start(), { node });

			expect(status).toBe(node === RETRY ? 'success' : 'error');
			expect(api.browsers.created).toMatchObject([{ isDeleted: true }]);
		}
	});

	test.concurrent.each([true, false])(
		'a failed run ends its browsers, and its retry gives new ones, with Stop When Done %s',
		async (stopWhenDone) => {
			const { api, engine } = await setUp();
			const form = start({ stopWhenDone, options: { concurrency: 1 } });
			api.browsers.quota = 2;
			const { saved } = await engine.run(form, { items: [{}, {}] });
			api.browsers.quota = 3;
			const output = await engine.output(form, { retryOf: saved });

			const ids = api.browsers.created.map((each) => each.browser.id);
			expect(output.map((each) => each.browser.id)).toEqual(ids.slice(1));
		},
	);

	test.concurrent.each([
		[start({ browser: byName('={{ $json.nmae }}') }), /'Browser' has an expression that gives no/],
		[start({ browser: byName('={{ $json.name }}') }), /no browser "gone" in the Space.*item 1/],
		[start({ options: { proxyCountry: 'Germany' } }), /'Proxy Country' cannot be "Germany"/],
		[start({ options: { timeoutSeconds: '={{ 3601 }}' } }), /'Timeout.* from 1 to 3600/],
		[startArchive({ options: { stealth: 'best' } }), /'Stealth' cannot be set for a saved/],
		[startArchive({ space: byId('staging') }), /no browser "archive" in the Space/],
	])('refuses before it starts anything: %#', async (form, message) => {
		const { api, engine } = await setUp();
		const items = [{ name: 'archive' }, { name: 'gone' }];
		expect(await engine.failure(form, { items })).toMatch(message);
		expect(api.writes).toEqual([]);
	});
});

test.concurrent('Stop waits until it is idle, and an idle browser is no error', async () => {
	const { api, engine } = await setUp();
	const odd = 'EU/shop #1?';
	api.state.browsers.push(newBrowser(api.space(), { name: odd }));
	const items = ['checkout', 'archive', 'checkout', odd].map((name) => ({ name }));
	const form = browser('stop', { browser: byName('={{ $json.name }}') });

	expect(await engine.output(form, { items })).toMatchObject(
		items.map(({ name }) => ({ browser: { name, status: 'idle' } })),
	);
	expect(api.writes.map(({ body }) => body)).toEqual(Array(3).fill('{}'));
});

test.concurrent(
	'Stop by ID reads nothing first, so a browser that is gone keeps no other running',
	async () => {
		const { api, engine } = await setUp();
		const [{ browser: running }] = await engine.output(browser('start', { stopWhenDone: false }));
		const items = [running, { id: `br_u${'a'.repeat(22)}` }];
		api.requests = [];

		expect(
			await engine.failure(browser('stop', { browser: byId('={{ $json.id }}') }), { items }),
		).toMatch(/no browser "br_ua+".*\[item 1\].*Items done: 0 /);
		expect(api.requests.map(({ method }) => method).sort()).toEqual(['DELETE', 'POST', 'POST']);
		expect(left(api)).toEqual([]);
	},
);

test.concurrent(
	"the editor's temporary browsers are listed while they run, and Stop deletes them",
	async () => {
		const { api, engine } = await setUp();
		const [one, two] = await engine.output(start(), { mode: 'manual', items: [{}, {}] });
		const listed = async () =>
			(await engine.load('searchBrowsers', browser('stop'))).results.map(({ name }) => name).sort();
		expect(await listed()).toEqual(
			['archive', 'checkout', one.browser.name, two.browser.name].sort(),
		);

		const form = browser('stop', {
			browser: byId('={{ $json.browser.id }}'),
			options: { concurrency: 1 },
		});
		api.intercept = first(outage('lose'), ({ method }) => method === 'DELETE');
		expect(await engine.output(form, { items: [one, two, one], node: RETRY })).toMatchObject(
			[one, two, one].map((each) => ({
				browser: { id: each.browser.id, status: 'idle' },
				deleted: true,
			})),
		);
		expect(left(api)).toEqual([]);
	},
);

test.concurrent('Stop fails when BCTRL refuses and the browser goes on', async () => {
	const { api, engine } = await setUp();
	api.intercept = first([{ status: 409, code: 'browser.control_held', message: 'In use' }]);
	expect(await engine.failure(browser('stop', { browser: byName('checkout') }))).toMatch(/^In use/);
});

test.concurrent('Get Many filters by status, and gives a model the essentials', async () => {
	const { engine } = await setUp();
	const all = await engine.output(browser('getAll'));
	const running = browser('getAll', { filters: { status: 'running' } });

	expect(all.map((each) => each.browser.name)).toEqual(['archive', 'checkout']);
	expect(JSON.stringify(all)).not.toContain(ACCESS_MARKER);
	expect(await engine.output(running, { node: FOR_MODEL })).toEqual([
		{ browser: { id: all[1].browser.id, name: 'checkout', status: 'running' } },
	]);
});

describe('Call with a page', () => {
	const pages = ['a', 'b', 'c'].map((name) => ({ url: `https://example.com/${name}` }));
	const onPage = (tool, input, options = {}) =>
		callWithJson(tool, {
			inputJson: JSON.stringify(input),
			options: { pageUrl: '={{ $json.url }}', ...options },
		});
	const extract = (options = {}) => onPage('stagehand.extract', { instruction: 'Price' }, options);
	const screenshot = onPage('computer.use', { action: 'screenshot' });
	const callsOf = (api, tool) =>
		Object.values<{ call }>(api.state.calls).filter(({ call }) => call.tool === tool);

	test.concurrent('each item has its own browser, which is gone before the next', async () => {
		const { api, engine } = await setUp();
		const output = await engine.output(extract(), { items: pages, mode: 'manual' });

		expect(output.map(({ result }) => result.value)).toMatchObject(pages);
		expect([api.browsers.created.length, api.browsers.mostRunning, left(api)]).toEqual([3, 2, []]);
	});

	test.concurrent('items that share a browser each see their own page', async () => {
		const { api, engine } = await setUp();
		const form = extract({ browser: byName('checkout'), concurrency: 3 });
		const output = await engine.output(form, { items: pages });

		expect(output.map(({ result }) => result.value)).toMatchObject(pages);
		expect([api.browsers.created, api.browsers.running]).toEqual([[], ['checkout']]);
	});

	test.concurrent('a screenshot is binary data, beside the files that came in', async () => {
		const { engine } = await setUp();
		const invoice = { data: 'aGk=', mimeType: 'text/plain' };
		const { items } = await engine.run(screenshot, { items: pages, binary: [{ invoice }] });
		const toolCallId = items[0].json.call.id;
		const fetched = await engine.run({ resource: 'toolCall', operation: 'get', toolCallId });

		expect(items.map(({ binary }) => binary.data.data)).toEqual(
			pages.map(({ url }) => pictureOf(url).toString('base64')),
		);
		expect(items[0].binary).toMatchObject({ invoice, data: { mimeType: 'image/jpeg' } });
		expect(Object.keys(items[0].json.result)).toEqual(['action', 'width', 'height', 'eventId']);
		expect(fetched.items[0].binary).toEqual({ data: items[0].binary.data });
	});

	test.concurrent('a model gets no base64', async () => {
		const { engine } = await setUp();
		const { items } = await engine.run(screenshot, { items: [pages[0]], node: FOR_MODEL });
		expect(items[0].json.warning).toMatch(/cannot pass an image/);
		expect([items[0].json.result.image, items[0].binary]).toEqual([undefined, undefined]);
	});

	test.concurrent(
		'a page that does not open fails its item, and the tool is not called',
		async () => {
			const { api, engine } = await setUp();
			api.calls.behaviours.set('browser.pages.open', () =>
				Promise.reject(new Error('No such host')),
			);
			const output = await engine.output(extract(), { items: [pages[0]], node: CONTINUE });

			expect(output[0].error).toMatch(/^'Page URL' ".*\/a" could not be opened.*No such host/);
			expect([callsOf(api, 'stagehand.extract'), left(api)]).toEqual([[], []]);
		},
	);

	test.concurrent('an open whose outcome is unknown is not repeated', async () => {
		const { api, engine } = await setUp();
		api.calls.behaviours.set('browser.pages.open', () => Promise.reject({ status: 'unknown' }));
		for (const form of [extract(), extract({ browser: byName('checkout') })]) {
			const { saved } = await engine.run(form, { items: [pages[0]], node: RETRY });
			expect(await engine.failure(form, { retryOf: saved })).toMatch(/may have opened 'Page URL'/);
		}
		expect([callsOf(api, 'browser.pages.open').length, api.browsers.created.length]).toEqual([
			2, 1,
		]);
	});

	test.concurrent('a misspelt tool is refused before a browser starts', async () => {
		const { api, engine } = await setUp();
		const failure = await engine.failure(onPage('stagehand.extrakt', {}), { items: pages });
		expect([failure, api.writes]).toEqual([expect.stringMatching(/no tool named/), []]);
	});

	test.concurrent(
		'browsers that could not be deleted at first are deleted in the end',
		async () => {
			const { api, engine } = await setUp();
			const items = Array(30).fill(pages[0]);
			const faults = items.flatMap(() => outage({ status: 503 }));
			api.intercept = first(faults, ({ method }) => method === 'DELETE');
			const { output, hints } = await engine.run(extract({ concurrency: 30 }), { items });
			expect([output.length, hints, left(api)]).toEqual([30, [], []]);
		},
	);

	test.concurrent('a timeout deletes the browser, and says so', async () => {
		const { api, engine } = await setUp();
		api.calls.behaviours.set('stagehand.extract', never);
		expect(await engine.failure(extract({ timeoutSeconds: 2 }), { items: pages })).toMatch(
			/still running after 2 s.*temporary browser is deleted/,
		);
		expect(api.browsers.created).toMatchObject([{ isDeleted: true }]);
	});

	test.concurrent.each(['lose', 'drop'] as const)(
		'after the fault "%s", a retry of the execution leaves one call',
		async (fault) => {
			const { api, engine } = await setUp();
			api.intercept = first(outage(fault), ({ path }) => path.endsWith('extract/calls'));
			const { saved, status } = await engine.run(extract(), { items: [pages[0]] });
			const output = await engine.output(extract(), { retryOf: saved });

			expect([status, output[0].result.value.url]).toEqual(['error', pages[0].url]);
			expect([callsOf(api, 'stagehand.extract').length, left(api)]).toEqual([1, []]);
		},
	);

	test.concurrent.each([
		[extract(), /'Page URL' is blank.*item 1/],
		[extract({ pageUrl: '={{ $json.URL }}' }), /'Page URL' has an expression that gives no/],
		[extract({ pageUrl: 'our shop' }), /'Page URL' is not the address of one web page/],
		[extract({ wait: false }), /'Page URL' works only when the node waits/],
		[extract({ onQuestion: 'return' }), /'Page URL' works only when the node waits/],
		[extract({ browser: byName('checkout') }), /'Page URL' is blank.*item 1/],
		[extract({ browser: byName('chekout') }), /no browser "chekout"/],
	])('refuses before it starts anything: %#', async (form, message) => {
		const { api, engine } = await setUp();
		expect(await engine.failure(form, { items: [pages[0], { url: '' }] })).toMatch(message);
		expect(api.writes).toEqual([]);
	});

	test.concurrent.each([
		[{}, /^The tool "browser.pages.list" needs a browser.*'Page URL'.*'Browser'/],
		[{ browser: byName('archive') }, /is not running.*Browser > Start/],
		[{ browser: byId(`br_u${'a'.repeat(22)}`) }, /not running.*run the workflow from its start/],
	])('says what is wrong with the browser: %j', async (options, message) => {
		const { engine } = await setUp();
		expect(await engine.failure(callWithJson('browser.pages.list', { options }))).toMatch(message);
	});
});
