import { randomUUID } from 'node:crypto';

import { until } from '../../harness/n8n/service';
import { TestN8n } from '../../harness/testN8n';
import { serve, testReplies, urlOf } from '../support/serving';
import { post, reply } from '../../harness/workflows';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());

const toolsLike = (start: string) =>
	Object.values(n8n.api.state.tools)
		.map(({ tool }) => tool)
		.filter(({ name }) => name.startsWith(start));

describe('the live tool keeps its ID and keeps working', () => {
	let workflowId: string;
	let toolId: string;

	const republish = async (edit) => {
		await n8n.editor.editWorkflow(workflowId, edit);
		await n8n.editor.publish(workflowId);
	};

	beforeAll(async () => {
		workflowId = await n8n.publish(serve('live.tool', reply('={{ { got: $json } }}')));
		toolId = toolsLike('live.tool')[0].id;
	});

	afterEach(async () => {
		expect(toolsLike('live.tool').map(({ id }) => id)).toEqual([toolId]);
		const { status, data } = await post(urlOf(n8n, 'live.tool'), { a: [null, '1'] });
		expect({ status, data }).toEqual({ status: 200, data: { got: { a: [null, '1'] } } });
	});

	test('after an edit and a republish', async () => {
		const url = urlOf(n8n, 'live.tool');
		const changes = {
			description: 'New',
			timeoutMs: 9000,
			inputFields: { field: [{ name: 'a', type: 'array' }] },
		};
		await republish(({ nodes }) => Object.assign(nodes[0].parameters, changes));

		expect(toolsLike('live.tool')).toMatchObject([
			{
				description: 'New',
				implementation: { url, timeoutMs: 9000 },
				inputSchema: { properties: { a: {} } },
			},
		]);
	});

	test('after its inputs are cleared', async () => {
		await republish(({ nodes }) => (nodes[0].parameters.inputFields = {}));
		expect(toolsLike('live.tool')[0].inputSchema).toEqual({ type: 'object', properties: {} });
	});

	test('after the node is renamed', async () => {
		await republish((workflow) => {
			workflow.nodes[0].name = 'Renamed';
			workflow.connections = { Renamed: workflow.connections.Trigger };
		});
		expect(toolsLike('live.tool')).toMatchObject([{ description: 'New' }]);
	});

	test('after it is unpublished and published again', async () => {
		await n8n.editor.unpublish(workflowId);
		expect((await post(urlOf(n8n, 'live.tool'), {})).status).toBe(404);
		await n8n.editor.publish(workflowId);
	});

	test('when a duplicate of the workflow tries to take its name', async () => {
		const before = structuredClone(toolsLike('live.tool'));
		const { nodes, connections } = await n8n.editor.request('GET', `/workflows/${workflowId}`);
		const copies = nodes.map((node) => ({ ...node, id: randomUUID(), webhookId: randomUUID() }));
		const copy = await n8n.add({ name: 'Copy', nodes: copies, connections });

		await expect(n8n.editor.publish(copy)).rejects.toThrow(
			/"live.tool" belongs to another tool.*another 'Name'/,
		);
		await n8n.editor.unpublish(copy);
		expect(toolsLike('live.tool')).toEqual(before);
	});

	test('while the editor listens, twice over, through a temporary tool', async () => {
		const before = structuredClone(n8n.api.stored('live.tool'));
		await n8n.editor.start(workflowId, 'Renamed');
		await n8n.editor.start(workflowId, 'Renamed');
		const temporary = toolsLike('live.tool.test-');
		expect(temporary).toHaveLength(1);

		expect((await post(temporary[0].implementation.url, { b: 1 })).data).toEqual({ got: { b: 1 } });
		await until('the clean-up', () => toolsLike('live.tool.test-').length === 0);
		expect(n8n.api.stored('live.tool')).toEqual(before);
	});

	test('after n8n restarts', async () => {
		const before = structuredClone(toolsLike('live.tool'));
		await n8n.restart();
		await until(
			'the webhook',
			async () => (await post(urlOf(n8n, 'live.tool'), {})).status !== 404,
		);
		expect(toolsLike('live.tool')).toEqual(before);
	});
});

describe('the token', () => {
	test('is needed, and shows in no execution or log', async () => {
		const id = await n8n.publish(serve('guarded.tool'));
		const [address, token] = urlOf(n8n, 'guarded.tool').split('?token=');
		for (const query of ['', '?token=', `?token=${token}0`, `?token=${token}&token=x`]) {
			expect((await post(address + query, {})).status).toBe(401);
		}
		expect((await post(`${address}?token=${token}`, [1])).status).toBe(400);
		expect(await n8n.editor.executionsOf(id)).toEqual([]);

		await post(`${address}?token=${token}`, { a: 1 }, { Authorization: 'Header text' });
		const execution = await n8n.editor.finished(await n8n.editor.nthExecution(id, 1));
		expect(execution.output('Trigger')).toEqual([{ a: 1 }]);
		expect(execution.saved + n8n.server.log).not.toMatch(new RegExp(`${token}|Header text`));
	});

	test('when missing on our side, lets nobody in', async () => {
		const id = await n8n.publish(serve('forgetful.tool'));
		const url = urlOf(n8n, 'forgetful.tool');
		await n8n.loseStaticData(id);

		for (const address of [url, url.split('?')[0], `${url.split('?')[0]}?token=undefined`]) {
			expect((await post(address, {})).status).toBe(401);
		}
	});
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
