import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { example, exampleNames } from '../../harness/examples';
import { until } from '../../harness/n8n/service';
import {
	byName,
	callWithJson,
	fromItem,
	HOOK_URL,
	mapped,
	named,
	webhookForm,
} from '../../harness/parameters';
import { startScriptedModel } from '../../harness/scriptedModel';
import { API_KEY } from '../../harness/stand-in';
import { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, manualTrigger, node } from '../../harness/workflows';
import { forModel, mapperFields } from '../../nodes/Bctrl/form/mapperFields';
import { first, outage } from '../support/faults';
import { graph } from '../support/graph';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start({ env: { N8N_LOG_LEVEL: 'debug' } })));
afterAll(async () => await n8n.stop());
afterEach(() => void (n8n.api.intercept = () => {}));

const callsOf = (tool: string) =>
	Object.values(n8n.api.state.calls).filter(({ call }) => call.tool === tool);

function addTool(name: string, behaviour) {
	n8n.api.seed(name);
	n8n.api.calls.behaviours.set(name, behaviour);
}

describe('the credential', () => {
	async function check(changes = {}) {
		const data = { ...n8n.api.credential, ...changes };
		const credentials = { ...n8n.credential, type: 'bctrlApi', data };
		return await n8n.editor.request('POST', '/credentials/test', { credentials });
	}

	test.each(['2026-10-03', 'unversioned'])(
		'passes its test as pasted, on %s',
		async (apiVersion) => {
			const pasted = { apiVersion, apiKey: `Bearer ${API_KEY} `, baseUrl: `${n8n.api.url}/v1/` };
			expect(await check(pasted)).toMatchObject({ status: 'OK' });
			expect(n8n.api.requests.at(-1)?.path).toBe('/v1/auth/whoami');
			expect('bctrl-version' in n8n.api.requests.at(-1)!.headers).toBe(
				apiVersion !== 'unversioned',
			);
		},
	);

	test.each([
		[{ apiKey: 'wrong-key' }, undefined, /does not accept this key/],
		[{ subaccountId: 'other' }, undefined, /'Subaccount ID'/],
		[{ baseUrl: '127.0.0.1' }, undefined, /'Base URL' must be an address/],
		[{}, { status: 200, text: '<html></html>' }, /does not answer as BCTRL/],
		[{}, { status: 401, text: '<html>Sign in</html>' }, /'Base URL'/],
		[{}, { status: 403, text: '' }, /'Base URL'/],
		[{}, { status: 503 }, /Try again later/],
		[{}, { status: 302, text: '', headers: { Location: '/login' } }, /redirects/],
	])('fails its test for %j and %j', async (changes, fault, expected) => {
		n8n.api.intercept = () => fault;
		expect(await check(changes)).toEqual({
			status: 'Error',
			message: expect.stringMatching(expected),
		});
	});

	test('serves the HTTP Request node too', async () => {
		const request = builtIn('HTTP', 'httpRequest', 4.2, {
			url: `${n8n.api.url}/v1/auth/whoami`,
			authentication: 'predefinedCredentialType',
			nodeCredentialType: 'bctrlApi',
		});
		const run = await n8n.run(
			chain(manualTrigger(), { ...request, credentials: { bctrlApi: n8n.credential } }),
		);
		expect(run.output('HTTP')).toMatchObject([{ object: 'identity' }]);
	});

	test('with an expression, refuses a blank on the only item, and tells the editor', async () => {
		// Saved as earlier releases saved it, with no word of which fields are expressions.
		const data = { ...n8n.api.credential, subaccountId: '={{ $json.sub }}' };
		const credentials = { bctrlApi: await n8n.editor.addCredential('Per item', 'bctrlApi', data) };
		const list = async (...subs: string[]) =>
			await n8n.runNode(
				{ resource: 'space', operation: 'getAll', limit: 1 },
				subs.map((sub) => ({ sub })),
				{ credentials },
			);
		n8n.api.requests = [];

		expect((await list('')).error.message).toMatch(/'Subaccount ID' is .* gives no value/);
		await list('acme', '(none)');
		const accounts = n8n.api.requests.map(({ headers }) => headers['bctrl-subaccount-id']);
		expect(accounts.sort()).toEqual(['acme', undefined]);

		const picked = n8n.editor.request('POST', '/dynamic-node-parameters/resource-locator-results', {
			nodeTypeAndVersion: { name: 'n8n-nodes-bctrl.bctrl', version: 1 },
			path: 'parameters.space',
			methodName: 'searchSpaces',
			currentNodeParameters: {},
			credentials,
		});
		await expect(picked).rejects.toThrow(/has an expression, choose By Name/);
	});
});

describe('the examples', () => {
	beforeAll(async () => void (await n8n.publish(example('serve-a-workflow'))));

	test('are all run by a test', () => {
		const files = [__dirname, path.join(__dirname, '../support')].flatMap((folder) =>
			readdirSync(folder).map((file) => path.join(folder, file)),
		);
		const source = files.map((file) => readFileSync(file, 'utf8')).join();
		expect(exampleNames().filter((name) => !source.includes(`example('${name}')`))).toEqual([]);
	});

	test('read and photograph web pages', async () => {
		const { output, runData } = await n8n.run(example('read-web-pages'));
		expect(output('Read each page').map(({ result }) => result.value.url)).toEqual([
			'https://example.com/',
			'https://example.org/',
		]);
		expect(runData['Photograph each page'][0].data.main[0]).toMatchObject(
			Array(2).fill({
				binary: { data: { fileName: expect.stringMatching(/^screenshot.*jpeg$/) } },
			}),
		);
		expect(n8n.api.browsers.running).toEqual(['checkout']);
	});

	test('provision and read back', async () => {
		const tools = (await n8n.run(example('provision-and-read-back'))).output('Read back');
		expect(tools.map(({ implementation }) => implementation.type)).toEqual([
			'webhook',
			'code',
			'workflow',
		]);
		expect(tools).toEqual(tools.map(({ id }) => n8n.api.state.tools[id].tool));
	});

	test('sync from a table, twice', async () => {
		n8n.api.seed('csv-sample.old-lookup');
		const actionsOf = (output) => output.map(({ action, name }) => `${action} ${name}`);
		for (const expected of [
			[
				'created csv-sample.lookup',
				'created csv-sample.add-note',
				'created csv-sample.today',
				'deleted csv-sample.old-lookup',
			],
			[
				'unchanged csv-sample.lookup',
				'unchanged csv-sample.add-note',
				'updated csv-sample.today',
				'unchanged csv-sample.old-lookup',
			],
		]) {
			const { output } = await n8n.run(example('sync-from-a-table'));
			expect([actionsOf(output('Plan')), actionsOf(output('Apply'))]).toEqual([expected, expected]);
		}
		expect(n8n.api.stored('csv-sample.add-note')[0].tool.inputSchema.properties).toEqual({
			email: { type: 'string' },
			note: { type: 'string' },
		});
	});

	test('import definitions', async () => {
		const workflow = example('import-definitions');
		workflow.nodes.at(-1).parameters.dryRun = false;
		const ids = (await n8n.run(workflow)).output('Import').map(({ id }) => id);
		expect(ids.map((id) => n8n.api.state.tools[id].tool)).toMatchObject([
			{ name: 'issues.get_issue', implementation: { url: 'https://example.com/hooks/getIssue' } },
			{ name: 'issues.add_comment', inputSchema: { required: ['key', 'text'] } },
		]);
	});

	test('copy between Spaces', async () => {
		const { implementation } = n8n.api.seed('to.copy');
		const server = await n8n.publish(example('serve-attached-tools'));
		await n8n.editor.finished(await n8n.editor.nthExecution(server, 1));
		const run = await n8n.run(example('copy-between-spaces'));
		expect(run.output('Copy')[0]).toMatchObject({
			name: 'to.copy',
			implementation,
			spaceId: n8n.api.space('staging'),
		});
	});

	test('call, from the mapper, a tool that another workflow serves', async () => {
		const run = await n8n.run(example('call-a-tool'));
		expect(run.output('Call')).toMatchObject([{ result: { city: 'Lisbon', euros: 7 } }]);
	});

	test('give synced tools and a served one to an Agent, and run it, twice', async () => {
		const { agent } = n8n.api.agents.create('assistant', n8n.api.space());
		for (const action of ['promoted', 'unchanged']) {
			const run = await n8n.run(example('run-an-agent'));
			expect(run.output('Set Tools')).toMatchObject([{ action, agent: { latestVersion: 2 } }]);
			expect(run.output('Run')).toMatchObject([{ result: { city: 'Porto', euros: 10 } }]);
			const [report] = run.files('Run');
			expect(report).toMatchObject({ fileName: 'report.md', mimeType: 'text/markdown' });
			expect(String(await n8n.editor.contentOf(report))).toContain('shipping.quote gave');
		}
		expect(agent.version.tools.map((id) => n8n.api.state.tools[id].tool.name).sort()).toEqual([
			'parcels.book-pickup',
			'parcels.track',
			'shipping.quote',
		]);
	});

	test('answer a human request', async () => {
		await n8n.publish(example('answer-a-human-request'));
		const questions = [{ prompt: 'May I pay?' }, { prompt: 'What is the delivery address?' }];
		const asked = (
			await n8n.runNode(
				callWithJson('human.request', { options: { onQuestion: 'return' } }),
				questions,
			)
		).output('BCTRL');
		const get = { resource: 'toolCall', operation: 'get', toolCallId: '={{ $json.call.id }}' };
		await until('the answer', () => n8n.api.state.calls[asked[1].call.id].result);

		expect((await n8n.runNode(get, asked)).output('BCTRL')).toMatchObject([
			{ call: { status: 'awaiting_input' } },
			{ result: { city: 'Lisbon' } },
		]);
	});

	describe.each([3.1, 2.2])('an AI agent of version %s', (typeVersion) => {
		let model: Awaited<ReturnType<typeof startScriptedModel>>;
		beforeAll(async () => void (model = await startScriptedModel()));
		afterAll(() => model.close());

		async function ask(calls, tool = {}) {
			model.script.calls = calls;
			const workflow = example('ai-agent');
			const part = (name) => workflow.nodes.find((each) => each.name === name);
			const openAiApi = await n8n.editor.addCredential('Model', 'openAiApi', {
				apiKey: 'none',
				url: model.url,
			});
			Object.assign(part('Model'), { credentials: { openAiApi } });
			Object.assign(part('Agent'), { typeVersion });
			Object.assign(part('Shipping quote'), tool);
			return (await n8n.run(workflow)).output('Agent')[0].output;
		}

		test('fills in the input, and each of two equal calls runs', async () => {
			const before = callsOf('shipping.quote').length;
			const told = await ask(Array(2).fill({ city: 'Porto', kilograms: 4 }));

			expect(model.script.tools[0].function.parameters.required).toEqual(['city', 'kilograms']);
			expect(told.match(/"result":\{"city":"Porto","euros":10\}/g)).toHaveLength(2);
			expect(callsOf('shipping.quote')).toHaveLength(before + 2);
		});

		test('takes true for a starred yes-or-no field', async () => {
			const name = `wrap.v${typeVersion}`;
			const inputSchema = { type: 'object', properties: { gift: { type: 'boolean' } } };
			n8n.api.seed(name, { inputSchema });
			n8n.api.calls.behaviours.set(name, (input) => input);
			const [{ displayName, type }] = forModel(mapperFields(inputSchema));
			const input = mapped({ gift: `={{ $fromAI('${displayName}', '', '${type}') }}` });
			const parameters = { operation: 'call', tool: byName(name), input };
			expect(await ask([{ gift: true }], { parameters })).toContain('"result":{"gift":true}');
		});

		test("runs a BCTRL Agent's task, and is told its result and files without their bytes", async () => {
			const name = `Helper ${typeVersion}`;
			n8n.api.agents.create(name, n8n.api.space());
			n8n.api.tasks.behaviours.set(name, ({ parts, attach }) => {
				attach('scan.png', Buffer.from('bytes'), 'image/png');
				return parts[0].text;
			});
			const instruction = "={{ $fromAI('job', 'What to do', 'string') }}";
			const parameters = { resource: 'task', operation: 'run', agent: byName(name), instruction };
			const told = await ask([{ job: 'Scan it' }], { parameters });

			expect(told).toMatch(/"result":"Scan it".*"name":"scan.png"/);
			expect(told).not.toMatch(/filesystem|Ynl0ZXM|usage/);
		});

		test('is told all of what went wrong, and a retry repeats no unknown call', async () => {
			const name = `flaky.v${typeVersion}`;
			addTool(name, () => Promise.reject({ status: 'unknown', message: 'The host went away' }));
			const parameters = callWithJson(name, {
				inputJson: "={{ $fromAI('input', 'The input', 'json') }}",
			});
			const told = await ask([{ input: { a: 1 } }], {
				parameters,
				typeVersion: 1,
				retryOnFail: true,
				waitBetweenTries: 1,
			});

			expect(told).toMatch(/The host went away.*may have taken effect.*tool.outcome_unknown.*tc_u/);
			expect(callsOf(name)).toMatchObject([{ input: { a: 1 } }]);
		});
	});
});

test('Stop cancels the call at BCTRL', async () => {
	addTool('slow.tool', () => new Promise(() => {}));
	const id = await n8n.add(
		chain(manualTrigger(), node('BCTRL', 'bctrl', callWithJson('slow.tool'))),
	);
	const execution = await n8n.editor.start(id, 'Start');
	await until('the long poll', () => n8n.api.requests.at(-1)?.query.wait === '30');
	await n8n.editor.request('POST', `/executions/${execution}/stop`);

	await until('the cancellation', () => callsOf('slow.tool')[0].call.finishedAt);
	expect(callsOf('slow.tool')).toMatchObject([{ call: { status: 'canceled' } }]);
	expect((await n8n.editor.finished(execution)).status).toBe('canceled');
});

test('a manual retry repeats neither a call that succeeded nor one whose reply was lost', async () => {
	addTool('costly.tool', (input) => input);
	n8n.api.intercept = first([undefined, ...outage('lose')]);
	const failed = await n8n.runNode(callWithJson('costly.tool'), named(3));
	expect(failed.error.description).toMatch(/may have taken effect.*Items done: 0 /);

	const { id } = await n8n.editor.request('POST', `/executions/${failed.id}/retry`, {});
	const retried = await n8n.editor.finished(id);
	expect(retried.output('BCTRL').map(({ result }) => result)).toEqual(named(3));
	expect(callsOf('costly.tool').map(({ input }) => input)).toEqual(named(3));
});

test('a retry of the newest failure tries a failed call anew, and none repeats a success', async () => {
	addTool('mended.tool', () => Promise.reject({ message: 'Broken', retryable: true }));
	const failed = await n8n.runNode(callWithJson('mended.tool'));
	const retry = async ({ id }) =>
		await n8n.editor.finished((await n8n.editor.request('POST', `/executions/${id}/retry`, {})).id);

	expect((await retry(failed)).status).toBe('error');
	n8n.api.calls.behaviours.set('mended.tool', () => 'Done');
	// BCTRL gives back the first retry's call, and the advice leads on from there.
	const replayed = await retry(failed);
	expect(replayed.error.description).toContain('a retry of this execution');
	for (const { output } of [await retry(replayed), await retry(replayed)]) {
		expect(output('BCTRL')).toMatchObject([{ result: 'Done' }]);
	}
	expect(callsOf('mended.tool').map(({ call }) => call.status)).toEqual([
		'failed',
		'failed',
		'succeeded',
	]);
});

test("an expression that fails keeps n8n's own help", async () => {
	const expression = "={{ $('Gone').item.json.name }}";
	const set = builtIn('Set', 'set', 3.4, { mode: 'raw', jsonOutput: expression });
	const { error: usual } = await n8n.run(chain(manualTrigger(), set));
	const { error } = await n8n.runNode({ operation: 'get', tool: byName(expression) });

	expect(error.message).toBe(`'Tool': ${usual.message} [item 0]`);
	expect(usual.context.descriptionKey).toEqual(expect.any(String));
	expect(error.context).toMatchObject({
		descriptionKey: usual.context.descriptionKey,
		nodeCause: 'Gone',
	});
});

test('the key is in no saved execution, log or file, though the server echoes it', async () => {
	const echo = { status: 400, code: 'request.invalid', message: `Bad header: Bearer ${API_KEY}` };
	for (const onError of ['stopWorkflow', 'continueRegularOutput', 'continueErrorOutput']) {
		n8n.api.intercept = first(['drop', echo]);
		const { saved } = await n8n.runNode(webhookForm('create'), named(1), { onError });
		expect(saved).toContain('Bad header: Bearer [hidden');
		expect(saved).not.toContain('bctrl_marker');
	}
	n8n.api.intercept = () => 'drop';
	const { saved } = await n8n.runNode({ operation: 'get', tool: byName('a.b') });
	expect(saved).toContain('No reply from');

	const folder = path.join(n8n.userFolder, '.n8n');
	const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
	const written = files.map(({ name }) => readFileSync(path.join(folder, name), 'latin1'));
	expect(
		[saved, n8n.server.log, ...written].filter((text) => text.includes('bctrl_marker')),
	).toHaveLength(0);
});

describe('a Sync that deletes, and Loop Over Items', () => {
	const IN_LOOP = ['Loop:1>Sync', 'Sync>Loop'];

	async function run(namespace: string, ...links: string[]) {
		const sync = fromItem('sync', { dryRun: false, deleteMissing: true, namespace });
		const nodes = [
			manualTrigger(),
			builtIn('Loop', 'splitInBatches', 3),
			builtIn('Step', 'noOp', 1),
			node('Sync', 'bctrl', sync),
		];
		const Start = ['one', 'two'].map((name) => ({ json: { name, url: HOOK_URL } }));
		return await n8n.run({ ...graph(nodes, 'Start>Loop', ...links), pinData: { Start } });
	}

	test("inside the loop it is refused before it deletes the later rounds' tools", async () => {
		n8n.api.seed('inside.two');
		const { error } = await run('inside', ...IN_LOOP);
		expect(error.message).toContain('no row for inside.two');
		expect(n8n.api.stored('inside.two')).toHaveLength(1);
		expect(n8n.api.stored('inside.one')).toEqual([]);
	});

	test.each([
		['after the loop', 'after', ['Loop:1>Step', 'Step>Loop', 'Loop>Sync'], 'after.one'],
		['with a namespace for each round', '={{ $json.name }}', IN_LOOP, 'one.one'],
	])('%s it runs', async (_where, namespace, links, name) => {
		expect((await run(namespace, ...links)).status).toBe('success');
		expect(n8n.api.stored(name)).toHaveLength(1);
	});
});
