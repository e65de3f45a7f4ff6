import { until } from '../../../../harness/n8n/service';
import { byName, named, webhookForm } from '../../../../harness/parameters';
import { setUp } from '../../../support/engine';
import { THROTTLED } from '../../../support/faults';

const get = { operation: 'get', tool: byName('={{ $json.name }}') };

async function withTools(count: number) {
	const { api, engine } = await setUp();
	const inputSchema = { type: 'object', properties: {} };
	for (const { name } of named(count)) api.seed(name, { inputSchema });
	return { api, engine };
}

test.each([
	[{}, [64, 256, 256]],
	[{ concurrency: 5 }, [5, 5]],
	[{ concurrency: 500 }, [64, 256, 256]],
])('options %j send rounds of %j requests, and keep outputs in order', async (options, rounds) => {
	const { api, engine } = await setUp();
	// Holds every request until its round is full, and then answers the newest first.
	const held: Array<() => void> = [];
	const left = [...rounds];
	const items = named(rounds.reduce((sum, count) => sum + count));
	api.intercept = async () =>
		await new Promise<void>((release) => {
			if (held.unshift(release) < left[0]) return;
			left.shift();
			setTimeout(() => held.splice(0).forEach((go) => go()), 50);
		});

	expect(await engine.output(webhookForm('create', { options }), { items })).toMatchObject(items);
	expect([left, api.mostInFlight]).toEqual([[], rounds.at(-1)]);
});

test('many tools are read from the list', async () => {
	const { api, engine } = await withTools(1100);
	const items = named(1000);
	expect(await engine.output(get, { items })).toMatchObject(items);
	expect(api.requests).toHaveLength(6);
});

test('syncing many unchanged tools reads the list and writes nothing', async () => {
	const { api, engine } = await withTools(1000);
	await engine.output(webhookForm('upsert'), { items: named(1000) });
	expect(api.requests.map(({ method }) => method)).toEqual(Array(6).fill('GET'));
});

test.each([
	[get, 1, 1],
	[webhookForm('upsert', { description: 'new' }), 1, 2],
	[get, 20, 20],
	[get, 100, 101],
])('a few items do not pay for a large Space: case %#', async (parameters, count, requests) => {
	const { api, engine } = await withTools(5000);
	expect(await engine.output(parameters, { items: named(count) })).toHaveLength(count);
	expect(api.requests).toHaveLength(requests);
});

test('one tool is read once, however many items ask', async () => {
	const { api, engine } = await withTools(1);
	expect(await engine.output(get, { items: Array(100).fill(named(1)[0]) })).toHaveLength(100);
	expect(api.requests).toHaveLength(1);
});

test('a key that may not list still reads', async () => {
	const { api, engine } = await withTools(50);
	api.intercept = ({ path }) => (path === '/v1/tools' ? { status: 403 } : undefined);
	expect(await engine.output(get, { items: named(50) })).toMatchObject(named(50));
});

test('nothing is remembered from one execution to the next', async () => {
	const { api, engine } = await withTools(50);
	await engine.output(get, { items: named(50) });
	api.tools.delete(api.stored('tool.n7')[0]);
	expect(await engine.failure(get, { items: named(50) })).toMatch(
		/no tool named "tool.n7".*\[item 7\]/,
	);
});

test.concurrent('all succeed under a rate limit, and none is refused', async () => {
	const { api, engine } = await setUp();
	api.limitWrites({ perSecond: 100, kind: 'window' });
	expect(await engine.output(webhookForm('create'), { items: named(500) })).toHaveLength(500);
	expect(api.writes).toHaveLength(500);
});

test.concurrent('executions that share a rate limit all finish', async () => {
	const { api, engine } = await setUp();
	api.limitWrites({ perSecond: 20, kind: 'window' });
	const runs = named(10).map(({ name }) =>
		engine.output(webhookForm('create'), { items: named(30, name) }),
	);

	expect((await Promise.all(runs)).flat()).toHaveLength(300);
});

test.concurrent('after refusals, one sound reply does not send all the rest at once', async () => {
	const { api, engine } = await setUp();
	const items = named(60);
	let isHolding = true;
	// Refuses the first try of every item, answers one more request, and holds the others.
	api.intercept = async () => {
		const place = api.writes.length;
		if (place <= 60) return await until('every first try', () => api.writes[59] && THROTTLED);
		if (place > 61) await until('the release', () => !isHolding);
		return undefined;
	};
	const running = engine.output(webhookForm('create'), { items });
	// The reply lets two go. Each further one goes only after a second without a reply.
	const held = await until('four held requests', () => api.writes[64] && api.writes.length - 61);
	isHolding = false;

	expect(await running).toMatchObject(items);
	expect(held).toBeLessThan(30);
});
