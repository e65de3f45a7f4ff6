import { until } from '../../../harness/n8n/service';
import { callWithJson } from '../../../harness/parameters';
import { CONTINUE, setUp } from '../../support/engine';
import { first, outage, THROTTLED } from '../../support/faults';

const never = async () => await new Promise<never>(() => {});
const call = (options = {}) => callWithJson('shop.order', { options });
const isPoll = ({ path }) => /^\/v1\/tool-calls\/[^/]+$/.test(path);

/** A call's result, which comes only once it has been asked for this often. */
const afterPolls = async (api, count) =>
	await until('the polls', () => api.requests.filter(isPoll).length >= count && 'done');

async function withTool(behaviour) {
	const { api, engine } = await setUp();
	api.seed('shop.order');
	api.calls.behaviours.set('shop.order', behaviour);
	return { api, engine };
}

describe('a question', () => {
	const items = [{ prompt: 'Approve the order?' }];
	const ask = (options = {}) => callWithJson('human.request', { options });
	const toolCall = (operation, toolCallId, more = {}) => ({
		resource: 'toolCall',
		operation,
		toolCallId,
		...more,
	});

	test.concurrent('is waited for by Call, and by a Get that has a timeout', async () => {
		const { api, engine } = await setUp();
		const asking = engine.output(ask(), { items });
		const id = await until('the question', () => Object.keys(api.state.calls)[0]);
		const getting = engine.output(toolCall('get', id, { options: { timeoutSeconds: 60 } }));
		await until('more polls', () => api.requests.filter(isPoll).length >= 4);
		await engine.output(toolCall('respond', id, { answer: 'false' }));

		const answered = [{ call: { status: 'succeeded' }, result: false }];
		expect([await asking, await getting]).toMatchObject([answered, answered]);
	});

	test.concurrent('that gets no answer fails the item, after few polls', async () => {
		const { api, engine } = await setUp();
		const failure = await engine.failure(ask({ timeoutSeconds: 3 }), { items });

		const [id] = Object.keys(api.state.calls);
		expect(failure).toContain(`${id} got no answer in 3 s to its question: Approve the order?`);
		expect(failure).not.toContain('grants-access');
		expect(api.requests.filter(isPoll).length).toBeLessThanOrEqual(7);
	});
});

test.concurrent('an outage that outlasts the usual attempts does not end the wait', async () => {
	const { api, engine } = await withTool(() => afterPolls(api, 7));
	api.intercept = first(outage({ status: 503 }), isPoll);
	expect(await engine.output(call())).toMatchObject([{ result: 'done' }]);
});

test.concurrent('a poll that gets no reply ends with the timeout', async () => {
	const { api, engine } = await withTool(never);
	api.intercept = async (request) => (isPoll(request) ? await never() : undefined);
	expect(await engine.failure(call({ timeoutSeconds: 3 }))).toMatch(
		/still running after 3 s.*No reply/,
	);
	expect(api.requests.filter(isPoll)).toHaveLength(1);
});

test('the timeout counts from the start at BCTRL, not from the first try to start', async () => {
	const { api, engine } = await withTool(() => afterPolls(api, 1));
	const { now } = Date;
	const clock = jest.spyOn(Date, 'now');
	api.intercept = () => {
		if (api.requests.length > 1) return undefined;
		clock.mockImplementation(() => now() + 3_600_000);
		return THROTTLED;
	};
	const output = await engine
		.output(call({ timeoutSeconds: 600 }))
		.finally(() => clock.mockRestore());

	expect(output).toMatchObject([{ result: 'done' }]);
	expect(api.requests.find(isPoll)?.query.wait).toBe('30');
});

test.concurrent('running calls finish though another start is told to wait an hour', async () => {
	const { api, engine } = await withTool(() => afterPolls(api, 5));
	const tooLong = { status: 429, headers: { 'Retry-After': '3600' } };
	api.intercept = first([...Array(5).fill(undefined), tooLong]);
	const output = await engine.output(call({ concurrency: 6 }), {
		items: Array(6).fill({}),
		node: CONTINUE,
	});

	expect(output.filter(({ result }) => result === 'done')).toHaveLength(5);
	expect(output.find(({ error }) => error).details.hint).toMatch(/3600 seconds/);
});
