import { until } from '../../../../harness/n8n/service';
import { byId, byName, callWithJson, locate, mapped } from '../../../../harness/parameters';
import { CONTINUE, ERROR_OUTPUT, RETRY, setUp } from '../../../support/engine';
import { first, outage } from '../../../support/faults';

const call = callWithJson('shop.order');
const toolCall = (operation, more = {}) => ({
	resource: 'toolCall',
	operation,
	toolCallId: '={{ $json.call.id }}',
	...more,
});
const isStart = ({ method }) => method === 'POST';
const never = async () => await new Promise(() => {});
const ending =
	(status, retryable = status === 'failed') =>
	() =>
		Promise.reject(Object.assign(new Error('Out of stock'), { status, retryable }));
const ANY_JSON = [null, false, 0, '', '123', 'null', [], {}, { error: 'data' }];

async function withTool(behaviour = (input) => input, inputSchema = {}) {
	const { api, engine } = await setUp();
	const tool = api.seed('shop.order', { inputSchema });
	api.calls.behaviours.set('shop.order', behaviour);
	return { api, engine, tool, started: () => Object.values(api.state.calls) };
}

describe('Call', () => {
	test.concurrent('any JSON value works as a result, and none looks like a failure', async () => {
		const { api, engine } = await withTool(({ value }) => value);
		const items = ANY_JSON.toReversed().map((value) => ({ value }));
		const output = await engine.output(call, { items, node: { ...RETRY, ...ERROR_OUTPUT } });

		expect(output.map(({ result }) => result)).toEqual(ANY_JSON.toReversed());
		expect([api.writes.length, api.mostInFlight]).toEqual([ANY_JSON.length, 1]);
	});

	test.concurrent('runs side by side when told to', async () => {
		const { api, engine } = await withTool(() => until('all', () => api.writes.length === 5));
		await engine.output({ ...call, options: { concurrency: 5 } }, { items: Array(5).fill({}) });
		expect(api.mostInFlight).toBe(5);
	});

	test.concurrent('long-polls a slow call, within the limits of the API', async () => {
		const { api, engine } = await withTool(() =>
			until('the poll', () => api.requests.some(({ query }) => query.wait === '30') && 'late'),
		);
		const output = await engine.output({ ...call, options: { timeoutSeconds: 3600 } });

		expect(output).toMatchObject([{ call: { status: 'succeeded' }, result: 'late' }]);
		expect(api.requests.flatMap(({ query }) => query.wait ?? [])).toEqual(['1', '30']);
	});

	test.concurrent('need not wait, and Get fetches the result later', async () => {
		const { api, engine } = await withTool(() =>
			until('the poll', () => api.requests.some(({ query }) => Number(query.wait) > 1) && 'late'),
		);
		const items = await engine.output({ ...call, options: { wait: false } });
		expect(items).toEqual([{ call: expect.objectContaining({ status: 'running' }) }]);

		const output = await engine.output(toolCall('get', { options: { wait: true } }), { items });
		expect(output).toMatchObject([{ result: 'late' }]);
	});

	test.concurrent('a call that keeps no result says so', async () => {
		const { engine } = await withTool(() => undefined);
		expect(await engine.output(call)).toEqual([
			{
				call: expect.objectContaining({ status: 'succeeded' }),
				warning: expect.stringMatching(/did not keep its result/),
			},
		]);
	});

	test.concurrent('a whole number that would be rounded arrives as its digits', async () => {
		const { api, engine } = await withTool();
		const text = '{"id":1234567890123456789,"safe":9007199254740991,"note":"1234567890123456789"}';
		api.intercept = first([{ status: 200, text }], ({ path }) => path.endsWith('/result'));
		expect((await engine.output(call))[0].result).toEqual({
			id: '1234567890123456789',
			safe: 9007199254740991,
			note: '1234567890123456789',
		});
	});

	test.concurrent(
		'"success: false" fails a built-in tool, and is data from any other',
		async () => {
			const result = { success: false, message: 'No such button' };
			const { api, engine, started } = await withTool(() => result);
			api.calls.behaviours.set('stagehand.act', () => result);
			const act = callWithJson('stagehand.act', {
				options: { browser: api.browsers.named('checkout').browser.id },
			});

			expect(await engine.failure(act, { items: [{ instruction: 'Click' }], node: RETRY })).toMatch(
				/"stagehand.act" did not succeed: No such button/,
			);
			const acts = started().filter(({ call }) => call.tool === 'stagehand.act');
			expect(acts).toHaveLength(1);
			const get = toolCall('get', { options: { wait: true } });
			expect(await engine.failure(get, { items: acts })).toMatch(/did not succeed/);
			const items = await engine.output(call);
			expect([items, await engine.output(get, { items })]).toMatchObject([
				[{ result }],
				[{ result }],
			]);
		},
	);

	test.concurrent('a call that ends without a reason gets a sentence', async () => {
		const { api, engine } = await withTool();
		const text = JSON.stringify({ id: 'tc_1', tool: 'shop.order', status: 'failed', error: null });
		api.intercept = first([{ status: 200, text }], isStart);
		expect(await engine.failure(call)).toMatch(
			/^The call of "shop.order" ended as failed, and BCTRL gave no reason/,
		);
	});

	test.concurrent('passes the browser on to a built-in tool', async () => {
		const { api, engine } = await setUp();
		const { id } = api.browsers.named('checkout').browser;
		const options = { browser: locate('list', id) };
		const output = await engine.output(callWithJson('browser.pages.list', { options }));
		expect(output).toMatchObject([{ call: { runtimeId: id } }]);
	});

	test.concurrent.each([call, toolCall('get', { toolCallId: 'tc_1' })])(
		'is refused on unversioned: $operation',
		async (parameters) => {
			const { api, engine } = await setUp({ version: 'unversioned' });
			expect(await engine.failure(parameters)).toMatch(
				/"unversioned" does not support more than managing tools/,
			);
			expect(api.requests).toEqual([]);
		},
	);
});

describe('a call runs again only if BCTRL says that it may', () => {
	test.concurrent('not when it failed and is not retryable', async () => {
		const { engine, started } = await withTool(ending('failed', false));
		expect(await engine.failure(call, { node: RETRY })).toMatch(/does not start it again/);
		expect(started()).toHaveLength(1);
	});

	test.concurrent('not when the resend of a lost start is refused for credit', async () => {
		const { api, engine, started } = await withTool();
		api.intercept = first(['lose', { status: 402, code: 'billing.insufficient_credits' }], isStart);
		expect(await engine.output(call, { node: RETRY })).toMatchObject([{ result: {} }]);
		expect(started()).toHaveLength(1);
	});

	test.concurrent.each([{ reasonClass: 'unknown' }, { details: { call: { status: 'unknown' } } }])(
		'not when a 5xx says %j',
		async (says) => {
			const { api, engine } = await withTool();
			const text = JSON.stringify({ error: { code: 'server.error', message: 'Lost', ...says } });
			api.intercept = ({ method }) => (method === 'POST' ? { status: 500, text } : undefined);
			expect(await engine.failure(call, { node: RETRY })).toMatch(/may have taken effect/);
			expect(api.writes).toHaveLength(1);
		},
	);

	test.concurrent.each([
		['failed', 3, /failed: Out of stock \[item 0\].*tool.host_failed.*Tool call ID: tc_/],
		['canceled', 1, /ended as cancelled: Out of stock/],
		['unknown', 1, /ended as unknown.*may have taken effect/],
	])('%s: %d starts in three tries', async (status, starts, expected) => {
		const { engine, started } = await withTool(ending(status));
		const run = await engine.run(call, { node: RETRY });
		expect(`${run.error.message} ${run.error.description}`).toMatch(expected);
		expect(run.status).toBe('error');
		expect(started()).toHaveLength(starts);
	});

	test.concurrent('a tool whose workflow is unpublished says to publish', async () => {
		const { engine } = await withTool(() => {
			throw new Error('404: The requested webhook "POST 1/webhook" is not registered.');
		});
		const failure = await engine.failure(call);
		expect(failure).toMatch(/did not run. Publish it/);
		expect(failure).not.toMatch(/taken effect/);
	});

	test.concurrent.each([{}, ERROR_OUTPUT])('not one that succeeded beside it: %j', async (node) => {
		const { engine, started } = await withTool(({ ok }) => ok || ending('failed')());
		const items = 'onError' in node ? [{ ok: false }, { ok: true }] : [{ ok: true }, { ok: false }];
		await engine.run(call, { items, node: { ...RETRY, ...node } });
		expect(
			started()
				.map(({ input }) => input.ok)
				.sort(),
		).toEqual([false, false, false, true]);
	});

	test.concurrent('not when every reply of the first try was lost', async () => {
		const { api, engine, started } = await withTool();
		api.intercept = first(outage('lose'), isStart);
		const inputJson = '={{ { at: $now.toMillis() } }}';
		const output = await engine.output({ ...call, inputJson }, { node: RETRY });

		expect(started()).toHaveLength(1);
		expect(output).toMatchObject([{ result: started()[0].input }]);
	});

	test.concurrent('not when only its result could not be fetched', async () => {
		const { api, engine, started } = await withTool();
		api.intercept = first([{ status: 403 }], ({ path }) => path.endsWith('/result'));
		expect(await engine.output(call, { node: RETRY })).toMatchObject([{ result: {} }]);
		expect(started()).toHaveLength(1);
	});

	test.concurrent('not when the time ran out, and the error gives its ID', async () => {
		const { engine, started } = await withTool(never);
		const failure = await engine.failure(
			{ ...call, options: { timeoutSeconds: 1 } },
			{ node: RETRY },
		);

		expect(started()).toMatchObject([{ call: { status: 'running' } }]);
		expect(failure).toContain(`${started()[0].call.id} is still running after 1 s`);
	});
});

test.concurrent.each([2, 3])('Stop during request %d cancels the call at BCTRL', async (count) => {
	const { api, engine, started } = await withTool(never);
	const stopWhen = until('the request', () => api.requests.length >= count && started().length);
	await engine.run(call, { items: [{}, {}], stopWhen });

	await until('the cancellation', () => started()[0].call.finishedAt);
	expect(started()).toMatchObject([{ call: { status: 'canceled' } }]);
});

test('Stop in the pause of Retry On Fail cancels the call', async () => {
	const { api, engine, started } = await withTool(never);
	api.intercept = ({ method, query }) =>
		method === 'GET' && query.wait ? { status: 403 } : undefined;
	// n8n tells of its pause only by setting a timer, so Stop is pressed at that moment.
	const waitBetweenTries = 1234;
	const stopWhen = new Promise<void>((stop) => {
		const setTimer = setTimeout;
		const timers = jest.spyOn(globalThis, 'setTimeout').mockImplementation((wake, ms, ...rest) => {
			if (ms === waitBetweenTries) {
				timers.mockRestore();
				stop();
			}
			return setTimer(wake, ms, ...rest);
		});
	});
	await engine.run(call, { node: { ...RETRY, waitBetweenTries }, stopWhen });

	await until('the cancellation', () => started()[0].call.finishedAt);
	expect(started()).toMatchObject([{ call: { status: 'canceled' } }]);
});

test.concurrent('Stop cancels a call whose start got no reply', async () => {
	const { api, engine, started } = await withTool(never);
	api.intercept = first(['lose'], isStart);
	await engine.run(call, { stopWhen: until('the call', () => started().length) });

	await until('the cancellation', () => started()[0].call.finishedAt);
	expect(started()).toMatchObject([{ call: { status: 'canceled' } }]);
});

describe('input from the form', () => {
	const schema = {
		type: 'object',
		required: ['sku'],
		properties: {
			sku: { type: 'string' },
			count: { type: 'integer', default: 1 },
			gift: { type: 'boolean' },
			note: { type: ['string', 'null'] },
			size: { $ref: '#/$defs/size' },
			tags: { type: 'array', items: { type: 'number' } },
			address: { type: 'object' },
		},
		$defs: { size: { enum: [1, 2, 'large'] } },
	};
	const form = (input) => ({ operation: 'call', tool: byName('shop.order'), input });

	test.concurrent.each([
		[{ sku: 'a' }, { sku: 'a' }],
		[
			{ sku: '', count: 0, gift: false, note: null },
			{ sku: '', count: 0, gift: false, note: null },
		],
		[{ sku: 'a', note: '' }, { sku: 'a' }],
		[{ sku: 'a', count: '', gift: null, note: '={{ $json.missing }}' }, { sku: 'a' }],
		[
			{ sku: '={{ 7 }}', count: ' 3', gift: 'TRUE', size: '2' },
			{ sku: '7', count: 3, gift: true, size: 2 },
		],
		[
			{ sku: '{"a":1}', tags: '1, 2', address: '{"a":1}' },
			{ sku: '{"a":1}', tags: [1, 2], address: { a: 1 } },
		],
	])('%j is sent as %j', async (typed, sent) => {
		const { engine } = await withTool(undefined, schema);
		const [{ result }] = await engine.output(form(mapped(typed)));
		expect(result).toEqual(sent);
	});

	test.concurrent.each([
		[{}, /'Input' > 'sku' is empty/],
		[{ sku: 'a', subject: 'Hi' }, /"subject", which is not a field of "shop.order"/],
		[{ sku: "={{ DateTime.fromISO('31/02') }}" }, /invalid date/i],
		[{ sku: 'a', count: 1.5 }, /'count' cannot be 1.5.*Enter a whole number/],
		[{ sku: 'a', size: 'huge' }, /'size' cannot be "huge".*one of: 1, 2, "large"/],
		[{ sku: 'a', address: '{"a":' }, /'address' is not valid JSON/],
		[{ sku: '={{ $json }} ' }, /'sku' holds "\[object Object\]"/],
	])('%j is refused before any call', async (typed, expected) => {
		const { api, engine } = await withTool(undefined, schema);
		expect(await engine.failure(form(mapped(typed)))).toMatch(expected);
		expect(api.writes).toEqual([]);
	});

	test.concurrent('automatic mapping gives every field to a tool that takes any', async () => {
		const { engine } = await withTool(undefined, { additionalProperties: true });
		const items = [{ a: 1, b: 'x' }];
		const input = { mappingMode: 'autoMapInputData', value: null };
		expect((await engine.output(form(input), { items }))[0].result).toEqual(items[0]);
	});

	test.concurrent(
		'automatic mapping takes other case or spacing, where only one fits',
		async () => {
			const properties = { amount: { type: 'number' }, dueDate: {}, ab: {}, a_b: {} };
			const { engine } = await withTool(undefined, { type: 'object', properties });
			const items = [
				{ Amount: '5', 'Due Date': 'May' },
				{ Amount: 1, amount: 2 },
			];
			const output = await engine.output(form({ mappingMode: 'autoMapInputData', value: {} }), {
				items,
			});
			expect(output.map(({ result }) => result)).toEqual([
				{ amount: 5, dueDate: 'May' },
				{ amount: 2 },
			]);
			for (const item of [{ AB: 1 }, { 'due date': 'May', DUEDATE: 'June' }]) {
				const automatic = form({ mappingMode: 'autoMapInputData', value: {} });
				expect(await engine.failure(automatic, { items: [item] })).toMatch(/not clear which of/);
			}
		},
	);

	test.concurrent("automatic mapping takes the item's fields that the tool names", async () => {
		const { api, engine } = await withTool(undefined, schema);
		const items = Array(3).fill({ sku: 'a', count: '2', row: 9 });
		const output = await engine.output(form({ mappingMode: 'autoMapInputData', value: {} }), {
			items,
		});

		expect(output.map(({ result }) => result)).toEqual(Array(3).fill({ sku: 'a', count: 2 }));
		expect(api.requests.filter(({ path }) => path === '/v1/tools/shop.order')).toHaveLength(1);
	});
});

describe('Tool Call', () => {
	const ask = callWithJson('human.request', { options: { onQuestion: 'return' } });

	test.concurrent('a question can be returned at once, and any JSON value answers it', async () => {
		const { api, engine } = await setUp();
		for (const answer of [
			'={{ $json.value }}',
			...ANY_JSON.map((value) => JSON.stringify(value)),
		]) {
			const values = answer.startsWith('=') ? ANY_JSON : [JSON.parse(answer)];
			const asked = await engine.output(ask, { items: values.map(() => ({ prompt: 'Go?' })) });
			expect(asked[0]).toEqual({ call: expect.objectContaining({ status: 'awaiting_input' }) });

			const items = asked.map((each, index) => ({ ...each, value: values[index] }));
			await engine.output(toolCall('respond', { answer }), { items });
			expect(items.map(({ call }) => api.state.calls[call.id].result)).toEqual(values);
		}
	});

	test.concurrent("text from an expression takes the type of the question's schema", async () => {
		const { api, engine } = await setUp();
		const question = { prompt: 'How many?', responseSchema: { type: 'number' } };
		const items = await engine.output(ask, { items: [question] });
		await engine.output(toolCall('respond', { answer: '={{ "123" }}' }), { items });
		expect(api.writes.at(-1)?.body).toBe('123');
	});

	test.concurrent.each(['482913', '1.50'])(
		'a typed %s is text for a question that wants text',
		async (answer) => {
			const { api, engine } = await setUp();
			const question = { prompt: 'The code?', responseSchema: { type: 'string' } };
			const items = await engine.output(ask, { items: [question] });
			await engine.output(toolCall('respond', { answer }), { items });
			expect(api.writes.at(-1)?.body).toBe(`"${answer}"`);
		},
	);

	test.concurrent('Get Many gives a hint for a tool that the Space lacks', async () => {
		const { engine } = await withTool();
		const hints = async (tool) =>
			(await engine.run(toolCall('getAll', { filters: { tool } }), { items: [{}, {}] })).hints;
		expect(await hints('shop.ordr')).toEqual([expect.stringContaining('no tool "shop.ordr"')]);
		expect(await hints('shop.order')).toEqual([]);
	});

	test.concurrent('a canceled call is data for Get, unless that waits', async () => {
		const { engine } = await setUp();
		const items = await engine.output(ask, { items: [{ prompt: 'Go?' }] });
		const canceled = await engine.output(toolCall('cancel'), { items });

		expect(canceled).toMatchObject([{ call: { status: 'canceled' } }]);
		expect(await engine.output(toolCall('get'), { items })).toEqual(canceled);
		const waiting = toolCall('get', { options: { wait: true } });
		expect(await engine.failure(waiting, { items })).toMatch(/ended as cancelled/);
	});

	test.concurrent('Get Many filters by status and by tool, however it is given', async () => {
		const { api, engine, tool } = await withTool(({ ok }) => ok || ending('failed')());
		await engine.run(call, { items: [{ ok: true }, { ok: false }], node: CONTINUE });
		const options = { browser: api.browsers.named('checkout').browser.id };
		const items = [{ selector: 'input', fileIds: [] }];
		await engine.output(callWithJson('browser.setInputFiles', { options }), { items });
		const tools = async (filters) =>
			(await engine.output(toolCall('getAll', { filters }))).map((item) => item.call.tool);

		expect(await tools({})).toHaveLength(4);
		expect(await tools({ tool: byId(tool.id) })).toEqual(['shop.order', 'shop.order']);
		expect(await tools({ tool: 'shop.order', status: 'failed' })).toEqual(['shop.order']);
		expect(await tools({ tool: byName('browser.setInputFiles') })).toEqual([
			'browser.setInputFiles',
		]);
	});
});

test.concurrent('as an agent tool, a failure is returned whole instead of thrown', async () => {
	const { engine } = await withTool(ending('unknown'));
	expect(await engine.output(call, { node: { type: 'n8n-nodes-bctrl.bctrlTool' } })).toEqual([
		{
			error: 'The call of "shop.order" ended as unknown: Out of stock',
			details: {
				hint: expect.stringMatching(/taken effect/),
				code: expect.any(String),
				callId: expect.any(String),
			},
		},
	]);
});
