import { randomUUID } from 'node:crypto';

import { until } from '../../harness/n8n/service';
import { byId, callWithJson } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, post, reply } from '../../harness/workflows';
import { graph } from '../support/graph';
import {
	check,
	set,
	split,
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
		const { error } = await n8n.runNode(callWithJson(name));
		expect(error.description).toMatch(/did not run. Publish it/);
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
	expect(await sample()).toEqual([JSON.parse(inputExample)]);
	expect(toolsLike('sampled.')).toEqual([]);

	await n8n.editor.publish(id);
	expect((await post(urlOf(n8n, 'sampled.tool'), { city: 'Faro' })).data).toEqual({ city: 'Faro' });
	expect(await sample()).toHaveLength(1);
	await n8n.editor.unpublish(id);
	expect(await statusOf(urlOf(n8n, 'sampled.tool'))).toBe(404);
});

test('Sample Input fits a schema with a format, examples and a reference', async () => {
	const inputSchema = JSON.stringify({
		type: 'object',
		properties: {
			date: { type: 'string', format: 'date' },
			city: { type: 'string', examples: ['Porto'] },
			guest: { $ref: '#/$defs/guest' },
		},
		$defs: { guest: { type: 'object', properties: { age: { type: 'integer', minimum: 18 } } } },
	});
	const parameters = { testWith: 'sample', inputSchemaType: 'jsonSchema', inputSchema };
	const id = await n8n.add(chain(toolTrigger('sampled.schema', parameters)));
	const run = await n8n.editor.finished(await n8n.editor.start(id, 'Trigger'));
	expect(run.output('Trigger')).toEqual([
		{ date: '2030-01-31', city: 'Porto', guest: { age: 18 } },
	]);
});

test('the tool of an earlier Name is refused once the inputs have changed', async () => {
	const inputs = (name: string) => ({ inputFields: { field: [{ name }] } });
	const id = await n8n.publish(chain(toolTrigger('first.name', inputs('city'))));
	await republish(n8n, id, { name: 'second.name', ...inputs('town') });

	const { error } = await n8n.runNode(callWithJson('first.name'), [{ city: 'Faro' }]);
	expect(error.message).toMatch(/410.*other inputs.*"second.name"/);
	expect(await n8n.editor.executionsOf(id)).toEqual([]);
	expect((await post(urlOf(n8n, 'second.name'), { town: 'Faro' })).data).toEqual({ town: 'Faro' });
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

describe('the canvas decides the result', () => {
	/** The result, or the status and message of a failure. */
	async function call(name: string, input: Json = {}) {
		const { status, data } = await post(urlOf(n8n, name), input);
		return status === 200 ? data : `${status} ${data.message}`;
	}
	const from = (...names: string[]) => names.map((name) => ({ from: name }));
	const all = { respondWith: 'all' };

	test("a log's row is never the answer, and the need for Result Node is said before any work", async () => {
		const steps = [check('Filter', 'filter'), set('Answer'), { ...set('Log'), disabled: true }];
		const links = ['Trigger>Filter', 'Filter>Answer', 'Trigger>Log'];
		const id = await n8n.publish(graph([toolTrigger('logged.tool'), ...steps], ...links));
		expect(await call('logged.tool', { keep: true })).toEqual({ from: 'Answer' });

		// n8n does not ask an unchanged trigger when publishing.
		await n8n.editor.editWorkflow(id, ({ nodes }) => (nodes.at(-1).disabled = false));
		await n8n.editor.publish(id);
		const notClear = /Log.+ and .+Answer.+not clear.*'Result Node'/;
		expect(await call('logged.tool')).toMatch(notClear);
		const { runData, error } = await n8n.editor.finished(await n8n.editor.nthExecution(id, 2));
		expect([Object.keys(runData), error.message]).toEqual([
			['Trigger'],
			expect.stringMatching(notClear),
		]);
		await expect(n8n.editor.start(id, 'Trigger')).rejects.toThrow(notClear);
		await n8n.editor.request('PATCH', `/workflows/${id}`, { pinData: { Trigger: [{ json: {} }] } });
		const pinned = await n8n.editor.finished(await n8n.editor.start(id, 'Trigger'));
		expect(pinned.status).toBe('success');
		await expect(republish(n8n, id, all)).rejects.toThrow(notClear);

		await republish(n8n, id, { resultNode: 'Answer' });
		expect(await call('logged.tool', { keep: true })).toEqual(from('Answer'));
		expect(await call('logged.tool')).toEqual([]);
	});

	test('Result Node takes a name for each side, and a side without one fails', async () => {
		const trigger = toolTrigger('sided.tool', { resultNode: 'Yes' });
		const nodes = [trigger, check('If', 'if'), set('Yes'), set('Sorry'), set('Log')];
		const links = ['Trigger>If', 'If>Yes', 'If:1>Sorry', 'Trigger>Log'];
		const id = await n8n.publish(graph(nodes, ...links));
		expect(await call('sided.tool')).toMatch(/^422 .*no item from "Yes".*separated by commas/);

		await republish(n8n, id, { resultNode: 'Yes, Sorry' });
		expect(await call('sided.tool')).toEqual({ from: 'Sorry' });
		expect(await call('sided.tool', { keep: true })).toEqual({ from: 'Yes' });
	});

	test('a search that finds nothing is an empty list, and one that fails is not', async () => {
		const url = `={{ "${n8n.api.url}/" + $json.path }}`;
		const search = {
			...builtIn('Search', 'httpRequest', 4.2, { url }),
			onError: 'continueErrorOutput',
		};
		n8n.api.intercept = ({ path }) =>
			({
				'/down': { status: 503, text: 'Down' },
				'/none': { status: 200, text: '[]', headers: { 'Content-Type': 'application/json' } },
			})[path];
		const trigger = toolTrigger('search.tool', { ...all, resultNode: 'Answer' });
		const nodes = [trigger, search, set('Answer'), set('Alert')];
		const id = await n8n.publish(graph(nodes, 'Trigger>Search', 'Search>Answer', 'Search:1>Alert'));
		const outage = /^422 "Search" did not succeed/;
		expect(await call('search.tool', { path: 'down' })).toMatch(outage);
		expect(await call('search.tool', { path: 'none' })).toEqual([]);

		await republish(n8n, id, { resultNode: 'Answer, Search' });
		expect(await call('search.tool', { path: 'none' })).toEqual([]);
		expect(await call('search.tool', { path: 'down' })).toMatch(outage);

		await republish(n8n, id, { resultNode: '' });
		expect(await call('search.tool', { path: 'none' })).toEqual([]);
		expect(await call('search.tool', { path: 'down' })).toMatch(outage);

		await republish(n8n, id, { resultNode: 'Answer, Alert' });
		expect(await call('search.tool', { path: 'down' })).toEqual(from('Alert'));
	});

	test('rows that reach both an answer and a log ask for Result Node', async () => {
		const steps = [split('list'), check('If', 'if'), set('Answer'), set('Log')];
		const links = ['Trigger>Split', 'Split>If', 'If>Answer', 'If:1>Log'];
		const id = await n8n.publish(graph([toolTrigger('rows.tool'), ...steps], ...links));
		const list = [{ keep: true }, { keep: false }, { keep: true }];
		expect(await call('rows.tool', { list })).toMatch(/^422 .*"Answer" and "Log".*'Result Node'/);

		await republish(n8n, id, { resultNode: 'Answer' });
		expect(await call('rows.tool', { list })).toEqual(from('Answer', 'Answer'));
	});

	test.each([
		[3, 1],
		[2, 0],
	])('a round that leaves Loop Over Items %d is a failure', async (version, loopOutput) => {
		const name = `rounds.v${version}`;
		const loop = builtIn('Loop', 'splitInBatches', version, { batchSize: 1 });
		const steps = [split('list'), loop, check('If', 'if'), set('Answer'), set('Log')];
		const nodes = [toolTrigger(name, { ...all, resultNode: 'Answer' }), ...steps];
		const links = ['Trigger>Split', 'Split>Loop', `Loop:${loopOutput}>If`, 'If>Answer'];
		const id = await n8n.publish(graph(nodes, ...links, 'Answer>Loop', 'If:1>Log'));
		const list = [{ keep: true }, { keep: false }, { keep: true }];
		expect(await call(name, { list })).toMatch(/^422 The loop "Loop" did not finish/);

		await n8n.editor.editWorkflow(id, ({ connections }) => (connections.Log = connections.Answer));
		await n8n.editor.publish(id);
		expect(await call(name, { list })).toEqual(from('Answer', 'Answer'));
	});

	test("a sub-workflow's field named error is part of the result", async () => {
		const answer = { found: false, error: 'No such order' };
		const start = builtIn('Start', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
		const value = await n8n.publish(chain(start, reply(JSON.stringify(answer))));
		const run = builtIn('Run', 'executeWorkflow', 1.1, { workflowId: byId(value) });
		await n8n.publish(serve('nested.tool', run));
		expect(await call('nested.tool')).toEqual(answer);
	});

	test.each([
		['continued.tool', { onError: 'continueRegularOutput' }],
		['padded.tool', { onError: 'continueErrorOutput', alwaysOutputData: true }],
	])('On Error decides what a failed node means: %s', async (name, settings) => {
		n8n.api.intercept = ({ path }) =>
			path === '/down' ? { status: 503, text: 'Down' } : undefined;
		const log = builtIn('Log', 'httpRequest', 4.2, { url: `${n8n.api.url}/down` });
		await n8n.publish(serve(name, { ...log, ...settings }, set('Answer')));
		expect(await call(name)).toEqual({ from: 'Answer' });
	});

	test('branches that merge, and the sides of a Switch, need no setting unless it sends to all', async () => {
		const { conditions } = check('Rule', 'if').parameters;
		const options = { fallbackOutput: 'extra' };
		const route = builtIn('Switch', 'switch', 3.2, {
			rules: { values: [{ conditions }] },
			options,
		});
		const steps = [split('list'), set('Extra'), builtIn('Merge', 'merge', 3.2), route];
		const nodes = [
			toolTrigger('routed.tool'),
			builtIn('Note', 'stickyNote', 1),
			...steps,
			set('Yes'),
			set('No'),
		];
		const links = [
			'Trigger>Split',
			'Trigger>Extra',
			'Split>Merge',
			'Extra>Merge:1',
			'Merge>Switch',
		];
		const id = await n8n.publish(graph(nodes, ...links, 'Switch>Yes', 'Switch:1>No'));
		expect(await call('routed.tool', { list: [{ n: 1 }] })).toEqual(from('No', 'No'));

		await n8n.editor.editWorkflow(id, ({ nodes }) => {
			nodes.find(({ name }) => name === 'Switch').parameters.options.allMatchingOutputs = true;
		});
		await expect(n8n.editor.start(id, 'Trigger')).rejects.toThrow(/Yes.+ and .+No.+not clear/);
	});

	test('publishing fails when the Result Node has been renamed', async () => {
		const id = await n8n.publish(
			chain(toolTrigger('stale.tool', { resultNode: 'Reply' }), set('Reply')),
		);
		await n8n.editor.editWorkflow(id, ({ nodes, connections }) => {
			nodes[1].name = connections.Trigger.main[0][0].node = 'Answer';
		});
		await expect(n8n.editor.publish(id)).rejects.toThrow(
			/'Result Node' names "Reply".*out of "Answer"/,
		);

		await republish(n8n, id, { resultNode: 'Answer' });
		expect(await call('stale.tool')).toEqual({ from: 'Reply' });
	});

	test('one item is a list when Output Example is one', async () => {
		const output = { outputSchemaType: 'example', outputExample: '[{ "from": "a" }]' };
		await n8n.publish(chain(toolTrigger('listed.tool', output), set('Answer')));
		expect(await call('listed.tool')).toEqual(from('Answer'));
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
