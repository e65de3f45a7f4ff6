import { randomUUID } from 'node:crypto';

import { until } from '../../harness/n8n/service';
import { byId, callWithJson } from '../../harness/parameters';
import { TestN8n } from '../../harness/testN8n';
import { chain, post, reply } from '../../harness/workflows';
import {
	republish,
	serve,
	testReplies,
	toolTrigger,
	urlOf,
	withSlowWriter,
} from '../support/serving';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());
afterEach(() => void (n8n.api.intercept = () => {}));

const toolsLike = (start: string) =>
	Object.values(n8n.api.state.tools)
		.map(({ tool }) => tool)
		.filter(({ name }) => name.startsWith(start));

const statusOf = async (url: string) => (await post(url, {})).status;

describe('a published tool keeps its ID and its URL, and keeps working', () => {
	let name: string;
	let workflowId: string;
	let first: { id: string; implementation: { url: string } };
	let writer: ReturnType<typeof withSlowWriter>;

	const tool = () => n8n.api.stored(name)[0].tool;

	beforeEach(async () => {
		name = `live.n${randomUUID().slice(0, 8)}`;
		writer = withSlowWriter(n8n, serve(name, reply('={{ { got: $json } }}')));
		workflowId = await n8n.publish(writer.workflow);
		first = structuredClone(tool());
	});

	afterEach(async () => {
		const { url } = first.implementation;
		expect(tool()).toMatchObject({ id: first.id, implementation: { url } });
		const { status, data } = await post(url, { a: [null, '1'] });
		expect({ status, data }).toEqual({ status: 200, data: { got: { a: [null, '1'] } } });
	});

	test('when its settings are edited and then cleared', async () => {
		const inputFields = { field: [{ name: 'a' }] };
		await republish(n8n, workflowId, { description: 'New', timeoutMs: 9000, inputFields });
		expect(tool()).toMatchObject({
			description: 'New',
			implementation: { timeoutMs: 9000 },
			inputSchema: { properties: { a: {} } },
		});

		await republish(n8n, workflowId, { description: '', inputFields: {} });
		expect(tool().description).toBe('');
		expect(tool().inputSchema).toEqual({ type: 'object', properties: {} });
	});

	test('when the node is renamed while a run writes static data, and n8n then restarts', async () => {
		await writer.during(workflowId, async () => await republish(n8n, workflowId, {}, 'Renamed'));
		expect(await statusOf(first.implementation.url)).toBe(200);

		await n8n.restart();
		await until('the webhook', async () => (await statusOf(first.implementation.url)) !== 404);
	});

	test('when Name is changed, and then the node is renamed', async () => {
		await republish(n8n, workflowId, { name: `${name}.new` });
		await republish(n8n, workflowId, {}, 'Renamed');
		expect(urlOf(n8n, `${name}.new`)).toBe(first.implementation.url);
	});

	test('when it is unpublished and published again', async () => {
		await n8n.editor.unpublish(workflowId);
		expect(await statusOf(first.implementation.url)).toBe(404);
		await n8n.editor.publish(workflowId);
	});

	test('when a duplicate of the workflow tries to take its name', async () => {
		const copy = await n8n.add(serve(name));
		await expect(n8n.editor.publish(copy)).rejects.toThrow(
			/belongs to another tool.*another 'Name'/,
		);
		await n8n.editor.unpublish(copy);
		expect(tool()).toEqual(first);
	});

	test('while the editor listens, through a test copy that keeps its ID too', async () => {
		await n8n.editor.start(workflowId, 'Trigger');
		const [copy] = toolsLike(`${name}.test-`);
		const call = { ...callWithJson(''), tool: byId(copy.id) };
		const liveToken = new URL(first.implementation.url).search;
		expect(await statusOf(copy.implementation.url.split('?')[0] + liveToken)).toBe(401);

		for (const round of [1, 2]) {
			await n8n.editor.start(workflowId, 'Trigger');
			const run = await n8n.runNode(call, [{ round }]);
			expect(run.output('BCTRL')).toMatchObject([{ result: { got: { round } } }]);
		}
		expect(toolsLike(name)).toEqual([first, copy]);
	});
});

test('a node has one test copy, whatever names it has had', async () => {
	const id = await n8n.add(serve('draft.one'));
	await n8n.editor.start(id, 'Trigger');
	await n8n.editor.editWorkflow(id, ({ nodes }) => (nodes[0].parameters.name = 'draft.two'));
	await n8n.editor.start(id, 'Trigger');
	expect(toolsLike('draft.')).toMatchObject([{ name: expect.stringMatching(/^draft.two.test-/) }]);
});

test('Sample Input runs a test at once, and makes no difference once published', async () => {
	const inputExample = '{ "city": "Porto", "stay": { "days": 3 }, "guests": [{ "name": "Ana" }] }';
	const parameters = { testWith: 'sample', inputSchemaType: 'example', inputExample };
	const id = await n8n.add(chain(toolTrigger('sampled.tool', parameters)));
	const sample = async () =>
		(await n8n.editor.finished(await n8n.editor.start(id, 'Trigger'))).output('Trigger');
	expect(await sample()).toEqual([
		{ city: 'Sample city', stay: { days: 1 }, guests: [{ name: 'Sample name' }] },
	]);
	expect(toolsLike('sampled.')).toEqual([]);

	await n8n.editor.publish(id);
	expect((await post(urlOf(n8n, 'sampled.tool'), { city: 'Faro' })).data).toEqual({ city: 'Faro' });
	expect(await sample()).toHaveLength(1);
	await n8n.editor.unpublish(id);
	expect(await statusOf(urlOf(n8n, 'sampled.tool'))).toBe(404);
});

describe('the token', () => {
	test('is needed, and shows in no execution or log', async () => {
		const id = await n8n.publish(serve('guarded.tool'));
		const [address, token] = urlOf(n8n, 'guarded.tool').split('?token=');
		for (const query of ['', `?token=${'0'.repeat(64)}`, `?token=${token}&token=x`]) {
			expect(await statusOf(address + query)).toBe(401);
		}
		expect(await n8n.editor.executionsOf(id)).toEqual([]);

		await post(`${address}?token=${token}`, { a: 1 }, { Authorization: 'Header text' });
		const execution = await n8n.editor.finished(await n8n.editor.nthExecution(id, 1));
		expect(execution.output('Trigger')).toEqual([{ a: 1 }]);
		expect(execution.saved + n8n.server.log).not.toMatch(new RegExp(`${token}|Header text`));
	});

	test('works before n8n has finished publishing', async () => {
		// n8n saves static data only once the second trigger is published too.
		const slow = { ...toolTrigger('early.second'), name: 'Second' };
		const workflow = serve('early.first');
		let status: number | undefined;
		n8n.api.intercept = async ({ body }) => {
			if (!body?.includes('early.second')) return;
			await until('the first tool', () => n8n.api.stored('early.first')[0]);
			status = await statusOf(urlOf(n8n, 'early.first'));
		};
		await n8n.publish({ ...workflow, nodes: [...workflow.nodes, { ...slow, position: [0, 200] }] });
		expect(status).toBe(200);
	});

	test('is replaced by Token Version, and no older static data or node name brings it back', async () => {
		const writer = withSlowWriter(n8n, serve('rotated.tool'));
		const id = await n8n.publish(writer.workflow);
		const old = urlOf(n8n, 'rotated.tool');
		const statuses = async () => [await statusOf(old), await statusOf(urlOf(n8n, 'rotated.tool'))];

		await writer.during(id, () => republish(n8n, id, { options: { tokenVersion: 2 } }, 'Renamed'));
		expect(await statuses()).toEqual([401, 200]);
		await republish(n8n, id, {}, 'Trigger');
		expect(await statuses()).toEqual([401, 200]);
	});
});

test('a request that is not a JSON object is refused', async () => {
	const id = await n8n.publish(serve('strict.tool'));
	const form = new FormData();
	form.set('city', 'Faro');
	for (const body of [form, new URLSearchParams({ city: 'Faro' }), [1]]) {
		expect((await post(urlOf(n8n, 'strict.tool'), body)).status).toBe(400);
	}
	expect(await n8n.editor.executionsOf(id)).toEqual([]);
});

test('a Result Node that was renamed since fails before any work is done', async () => {
	const id = await n8n.publish(
		chain(toolTrigger('stale.tool', { resultNode: 'Reply' }), reply('{}')),
	);
	await n8n.editor.editWorkflow(id, ({ nodes, connections }) => {
		nodes[1].name = connections.Trigger.main[0][0].node = 'Answer';
	});
	await n8n.editor.publish(id);

	const { status, data } = await post(urlOf(n8n, 'stale.tool'), {});
	const { error, runData } = await n8n.editor.finished(await n8n.editor.nthExecution(id, 1));
	expect([status, Object.keys(runData)]).toEqual([500, ['Trigger']]);
	expect(data.message).toMatch(/'Result Node' is "Reply".*Enter one of: Answer/);
	expect(data.message).toContain(error.message);
});

test('a private URL is explained with the setting that fixes it', async () => {
	n8n.api.refusesPrivateUrls = true;
	const failure = await n8n.publish(serve('private.tool')).catch(({ message }) => message);
	n8n.api.refusesPrivateUrls = false;

	expect(failure).toMatch(/needs a public webhook URL.*WEBHOOK_URL/);
	expect(failure).not.toMatch(/[0-9a-f]{64}/);
});

test('an unversioned server is refused by name', async () => {
	const data = { ...n8n.api.credential, apiVersion: 'unversioned' };
	const credential = await n8n.editor.addCredential('Old', 'bctrlApi', data);
	const id = await n8n.editor.addWorkflow(serve('old.tool'), credential);
	await expect(n8n.editor.start(id, 'Trigger')).rejects.toThrow(
		/unversioned.{1,2} does not support triggers/,
	);
});

testReplies(n8n);
