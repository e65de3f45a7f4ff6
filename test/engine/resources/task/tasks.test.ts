import { setTimeout as delay } from 'node:timers/promises';

import { until } from '../../../../harness/n8n/service';
import { byId, byName } from '../../../../harness/parameters';
import type { Seen } from '../../../../harness/stand-in';
import type { TaskBehaviour } from '../../../../harness/stand-in/taskBehaviour';
import { bytesOf, stored } from '../../../support/binary';
import { CONTINUE, ERROR_OUTPUT, FOR_MODEL, RETRY, setUp } from '../../../support/engine';
import { first, outage } from '../../../support/faults';

const never = async () => await new Promise<never>(() => {});
const run = (options = {}, more = {}) => ({
	resource: 'task',
	operation: 'run',
	agent: byName('helper'),
	instruction: 'Do it',
	options,
	...more,
});
const about = (operation: string, id: string, more = {}) => ({
	resource: 'task',
	operation,
	taskId: byId(id),
	...more,
});
const getAll = (filters = {}) => ({ resource: 'task', operation: 'getAll', filters });
const fromItem = { instruction: '={{ $json.text }}' };
const texts = (...all: string[]) => ({ items: all.map((text) => ({ text })) });

const isStart = ({ method, path }: Seen) => method === 'POST' && path === '/v1/tasks';
const isPoll = ({ path }: Seen) => /^\/v1\/tasks\/[^/]+$/.test(path);
const isAnswer = ({ path }: Seen) => path.endsWith('/input');

async function withAgent(behaviour: TaskBehaviour = () => 'Done') {
	const { api, engine } = await setUp();
	const helper = api.agents.create('helper', api.space());
	api.tasks.behaviours.set('helper', behaviour);
	const statuses = () => api.tasks.all.map(({ status }) => status);
	return { api, engine, helper, statuses };
}

describe('Run', () => {
	test.concurrent('has the Agent use its tools, and gives the result and the file', async () => {
		const { api, engine } = await setUp();
		api.seed('shop.price', {}, 'staging');
		api.calls.behaviours.set('shop.price', ({ sku }) => ({ sku, euros: 7 }));
		api.agents.create('helper', api.space('staging'), { tools: ['shop.price'] });
		const outputSchema = '{"$schema":"https://json-schema.org/schema","type":"object"}';
		const { items } = await engine.run(
			run(
				{ data: '={{ $json }}' },
				{ space: byName('staging'), outputSchemaType: 'jsonSchema', outputSchema },
			),
			{ items: [{ sku: 'A-1' }] },
		);

		const [task] = api.tasks.all;
		expect(items[0].json).toEqual({ task, result: { sku: 'A-1', euros: 7 } });
		expect(task.outputSchema).toEqual({ type: 'object' });
		expect(String(await bytesOf(items[0].binary.data))).toContain('shop.price gave');
	});

	test.concurrent('sends files in, and brings every file back in order', async () => {
		const { api, engine } = await withAgent(({ parts, attach }) => {
			for (const { fileId } of parts.slice(1)) {
				const { file, bytes } = api.state.files[fileId];
				attach(file.filename, bytes, file.contentType);
			}
		});
		const files = { b: await stored('B', 'é.csv', 'text/csv'), a: await stored('A', 'é.csv') };
		const parameters = { inputBinaryFields: 'a, b,a' };
		const [{ binary }] = (await engine.run(run(parameters), { binary: [files] })).items;
		expect(binary).toMatchObject({ data: files.a, data_1: files.b });

		const without = run({ ...parameters, downloadFiles: false });
		const [item] = (await engine.run(without, { binary: [files] })).items;
		expect([item.binary, item.json.task.artifacts.length]).toEqual([undefined, 2]);
	});

	test.concurrent.each([
		['{ "n": 1 }', { n: 1 }],
		['false', false],
		['={{ "[1]" }}', [1]],
		['={{ "007" }}', '007'],
		['={{ "[urgent] call back" }}', '[urgent] call back'],
		['=[{{ "urgent" }}] call back', '[urgent] call back'],
		['={{ "{ broken" }}', '{ broken'],
		['call back', 'call back'],
		['={ "n": {{ 1 }} }', { n: 1 }],
	])('sends the data %s as %j', async (data, sent) => {
		const { engine } = await withAgent(({ parts }) => parts[1].data);
		expect(await engine.output(run({ data }))).toMatchObject([{ result: sent }]);
	});

	test.concurrent('works on three items at once, and keeps their order', async () => {
		let [running, most] = [0, 0];
		const { engine } = await withAgent(async ({ parts: [{ text }] }) => {
			most = Math.max(most, ++running);
			await until('three tasks', () => most >= 3);
			return await delay(text === 'a' ? 300 : 0, text).finally(() => running--);
		});
		const output = await engine.output(run({}, fromItem), texts(...'abcdef'));
		expect([output.map(({ result }) => result).join(''), most]).toEqual(['abcdef', 3]);
	});

	test.concurrent("runs a conversation's items one by one, in the chosen version", async () => {
		const { api, engine, helper } = await withAgent(() => delay(100, 'Done'));
		api.agents.addVersion(helper, {});
		const [{ task }] = await engine.output(run());
		const again = run({ conversation: task.conversationId, version: '2' }, fromItem);
		await engine.output(again, texts('a', 'b', 'c'));
		expect(api.tasks.all.slice(1)).toMatchObject(
			[...'abc'].map((input) => ({ input, version: 2, conversationId: task.conversationId })),
		);

		api.tasks.behaviours.set('helper', never);
		const unawaited = run({ conversation: task.conversationId, wait: false });
		expect(await engine.failure(unawaited, { items: [{}, {}] })).toMatch(/conversation is busy/);
	});

	test.concurrent('keeps long numbers, and takes no result for an error', async () => {
		const { api, engine } = await withAgent(() => ({ error: 'none', id: 'LONG' }));
		const { id } = (await engine.output(run()))[0].task;
		const text = JSON.stringify(api.tasks.all[0]).replace('"LONG"', '1234567890123456789');
		api.intercept = ({ path }) => ({
			status: 200,
			text: path.endsWith(id) ? text : `{"data":[${text}],"nextCursor":null}`,
		});
		const result = { error: 'none', id: '1234567890123456789' };
		expect(await engine.output(about('get', id), { node: ERROR_OUTPUT })).toMatchObject([
			{ result },
		]);
		expect(await engine.output(getAll())).toMatchObject([{ task: { output: result } }]);
	});

	test.concurrent.each([
		[run({}, fromItem), /'Instruction' is empty \[item 1\]/],
		[run({}, { instruction: 'x'.repeat(100_001) }), /'Instruction' is longer than 100000/],
		[run({}, { agent: byName('={{ $json.agent }}') }), /no Agent named "helpr".*\[item 1\]/],
		[
			run({}, { agent: byName('={{ $json.agnt }} ') }),
			/'Agent' has an expression that gives no value.*but it has "agent"/,
		],
		[run({ data: '={{ $json.Text }}' }), /'Data' has an expression that gives no value/],
		[run({ data: '{ a: 1 }' }), /'Data' is not valid JSON/],
		[run({ inputBinaryFields: 'data' }), /'Input Binary Fields' is "data".*no files at all/],
		[run({ conversation: '={{ $json.conv }}' }), /'Conversation ID' has an expression/],
		[run({ conversation: 'chat-1' }), /'Conversation ID' cannot be "chat-1".*"conv_u"/],
		[run({ version: 2 }), /'Agent Version' is 2.*none after 1/],
	])('refuses case %# before any task starts', async (parameters, expected) => {
		const { api, engine } = await withAgent();
		const items = [
			{ text: 'a', agent: 'helper' },
			{ text: ' ', agent: 'helpr' },
		];
		expect(await engine.failure(parameters, { items })).toMatch(expected);
		expect(api.writes).toEqual([]);
	});

	test.concurrent.each([
		[{ code: 'spending_cap.reached', message: 'No credit' }, /failed: No credit.*spending_cap/],
		[{ status: 'unknown' }, /ended as unknown, and BCTRL gave no reason/],
		[{ status: 'canceled' }, /ended as cancelled/],
	])('fails for %j, and no retry starts the task again', async (ending, expected) => {
		const { api, engine } = await withAgent(() => Promise.reject(ending));
		const { saved, status } = await engine.run(run(), { node: RETRY });
		const failure = await engine.failure(run(), { retryOf: saved });

		expect([status, api.tasks.all.length]).toEqual(['error', 1]);
		const [task] = api.tasks.all;
		expect(failure).toMatch(expected);
		expect(failure).toContain(`Task ID: ${task.id}`);
		expect(await engine.output(about('get', task.id))).toEqual([{ task }]);
		expect(await engine.failure(about('get', task.id, { options: { wait: true } }))).toMatch(
			expected,
		);
	});

	test.concurrent.each([[{}], [{ message: 'No login' }], [{ total: 1, lines: [{}] }]])(
		'the result %j lacks a field of the example, also for a Get that waits',
		async (result) => {
			const { api, engine } = await withAgent(() => result);
			const outputExample = '{"total":1,"lines":[{"id":1,"note":"a"},{"id":2}]}';
			const lacking = /not as described: "(total|lines.0.id)" has no value/;
			expect(await engine.failure(run({}, { outputSchemaType: 'example', outputExample }))).toMatch(
				lacking,
			);
			const get = (wait) => about('get', api.tasks.all[0].id, { options: { wait } });
			expect(await engine.failure(get(true))).toMatch(lacking);
			expect(await engine.output(get(false))).toMatchObject([{ result }]);
		},
	);

	test.concurrent(
		'after one failed task, a retry that continues on error does only the rest',
		async () => {
			const { api, engine } = await withAgent(
				({ parts: [{ text }] }) => text !== 'b' || Promise.reject({}),
			);
			const parameters = run({ concurrency: 1 }, fromItem);
			const { saved } = await engine.run(parameters, texts(...'abcd'));
			const output = await engine.output(parameters, { retryOf: saved, node: CONTINUE });
			expect(output.map(({ result }) => result)).toEqual([true, undefined, true, true]);
			expect(api.tasks.all.map(({ input }) => input)).toEqual([...'abcd']);
		},
	);

	test.concurrent("* sends all of an item's files", async () => {
		const { engine } = await withAgent(({ parts }) => parts.length - 1);
		const binary = [{ a_0: await stored('A'), a_1: await stored('B') }, undefined];
		const output = await engine.output(run({ inputBinaryFields: '*' }), {
			items: [{}, {}],
			binary,
		});
		expect(output.map(({ result }) => result)).toEqual([2, 0]);

		const fifty = { ...Array(50).fill(binary[0]?.a_0) };
		expect(await engine.failure(run({ inputBinaryFields: '*' }), { binary: [fifty] })).toMatch(
			/names 50 files.*at most 49/,
		);
	});

	test.concurrent(
		"a failed item keeps its files, and a task's files their whole names",
		async () => {
			const { engine } = await withAgent(({ parts: [{ text }], attach }) =>
				text === 'a' ? attach('Q1/Q2 report.csv', Buffer.from('A')) : Promise.reject({}),
			);
			const binary = [undefined, { data: await stored('B') }];
			const { items, errorItems } = await engine.run(run({}, fromItem), {
				...texts('a', 'b'),
				binary,
				node: ERROR_OUTPUT,
			});
			expect([items[0].binary.data.fileName, errorItems[0].binary]).toEqual([
				'Q1_Q2 report.csv',
				binary[1],
			]);
		},
	);

	describe('with a described output', () => {
		const properties = {
			euros: { type: 'number', minimum: 0 },
			note: { type: 'string' },
			payer: { type: ['string', 'null'] },
			lines: { type: 'array', items: { properties: { id: { type: 'integer' } } } },
		};
		const described = (...required: string[]) => {
			const outputSchema = JSON.stringify({ type: 'object', properties, required });
			return run({}, { outputSchemaType: 'jsonSchema', outputSchema });
		};

		test.concurrent.each([
			[undefined, 'it is null'],
			['Not found', 'it is "Not found"'],
			[{ note: 'None' }, '"euros" has no value'],
			[{ euros: null }, '"euros" is null'],
			[{ euros: '5' }, '"euros" is "5"'],
			[{ euros: -1 }, '"euros" must be at least 0, but is -1'],
			[
				{ euros: 1, lines: [{ id: '1234567890123456789' }, { id: 'two' }] },
				'"lines.1.id" is "two"',
			],
		])('the result %j fails, and its task is not run again', async (result, cause) => {
			const { api, engine } = await withAgent(() => result);
			expect(await engine.failure(described('euros'), { node: RETRY })).toContain(
				`succeeded, but its result is not as described: ${cause} [item 0]`,
			);
			expect(api.tasks.all).toHaveLength(1);
		});

		test.concurrent.each([
			[{ euros: 1, note: null, lines: [{ id: null }], more: true }, ['euros']],
			[{ payer: null }, ['payer']],
			[{ payer: null, note: null }, ['payer']],
			[{ lines: [{ id: '1234567890123456789' }] }, ['lines']],
		])('the result %j is given as it is', async (result, required) => {
			const { engine } = await withAgent(() => result);
			const [output] = await engine.output(described(...required));
			expect(output.result).toEqual(result);
		});
	});

	test.concurrent('gives a model the result or the whole error, and no bookkeeping', async () => {
		const { api, engine } = await withAgent(({ parts: [{ text }], attach }) => {
			attach('a.txt', Buffer.from('A'));
			return text === 'a' ? 7 : Promise.reject({ message: `At ?token=${'a'.repeat(64)}` });
		});
		const parameters = run({ concurrency: 1 }, fromItem);
		const output = await engine.output(parameters, { ...texts('a', 'b'), node: FOR_MODEL });
		const [{ id, conversationId, artifacts }, failed] = api.tasks.all;
		expect(output).toEqual([
			{ task: { id, status: 'succeeded', conversationId, artifacts }, result: 7 },
			{
				error: 'The task ended as failed: At ?token=hidden',
				details: expect.objectContaining({ taskId: failed.id }),
			},
		]);
		expect(JSON.stringify(await engine.output(getAll()))).not.toContain('aaaaaaaa');
	});
});

describe('a task runs once, and its file is uploaded once,', () => {
	const withFile = run({ inputBinaryFields: 'data' });

	test.concurrent.each(['Retry On Fail', 'retries of the execution'])(
		'through lost replies and %s',
		async (kind) => {
			const { api, engine } = await withAgent();
			api.intercept = first(outage('lose'), isStart);
			const binary = [{ data: await stored('A') }];
			const node = kind === 'Retry On Fail' ? RETRY : {};
			const tried = await engine.run(withFile, { binary, node });
			const retry = async () => await engine.run(withFile, { retryOf: tried.saved });

			for (const { output } of node === RETRY ? [tried] : [await retry(), await retry()]) {
				expect(output).toMatchObject([{ result: 'Done' }]);
			}
			expect([api.tasks.all.length, Object.keys(api.state.files).length]).toEqual([1, 1]);
		},
	);

	test.concurrent('when a retry goes on waiting after the timeout', async () => {
		const { api, engine } = await withAgent(() => until('a retry', () => isRetried));
		let isRetried = false;
		const parameters = run({ timeoutSeconds: 1 });
		const { saved, error } = await engine.run(parameters);
		expect(`${error.message} ${error.description}`).toMatch(
			/task_u.* running after 1 s.*Task > Get/,
		);
		expect(JSON.stringify(saved.executionData?.contextData)).not.toContain('Do it');

		isRetried = true;
		expect(await engine.output(parameters, { retryOf: saved })).toMatchObject([{ result: true }]);
		expect(api.tasks.all).toHaveLength(1);
	});

	test.concurrent('when its file does not come down at first', async () => {
		const { api, engine } = await withAgent(({ attach }) => attach('a.txt', Buffer.from('whole')));
		api.intercept = first(outage('cut'), ({ path }) => path.endsWith('/content'));
		const { saved, error } = await engine.run(run());
		expect(error.description).toMatch(/succeeded, but its file "a.txt" could not.*Task ID/);

		const { items } = await engine.run(run(), { retryOf: saved });
		expect([String(await bytesOf(items[0].binary.data)), api.tasks.all.length]).toEqual([
			'whole',
			1,
		]);
	});

	test.concurrent('through an outage while it is waited for', async () => {
		const { api, engine } = await withAgent();
		api.intercept = first(outage({ status: 503 }), isPoll);
		expect(await engine.output(run())).toMatchObject([{ result: 'Done' }]);
		expect(api.tasks.all).toHaveLength(1);
	});
});

describe('no task is left running unannounced', () => {
	test.concurrent.each([
		['while it is waited for', isPoll, []],
		['while its start is on its way', isStart, [undefined]],
		['after the reply to its start was lost', isStart, ['lose' as const]],
	])('by Stop %s', async (_name, isTheMoment, faults) => {
		const { api, engine, statuses } = await withAgent(never);
		api.latencyMs = 300;
		api.intercept = first(faults, isStart);
		const stopWhen = until('the request', () => api.requests.some(isTheMoment));
		await engine.run(run({ concurrency: 1 }), { items: [{}, {}], stopWhen });
		await until('the cancellation', () => statuses().includes('canceled'));
		expect(statuses()).toEqual(['canceled']);
	});

	test.concurrent.each([
		['that it did not wait for', { wait: false, concurrency: 1 }],
		['whose time is up', { timeoutSeconds: 1 }],
	])('by a failed run: the error names the tasks %s', async (_name, options) => {
		const { api, engine } = await withAgent(never);
		api.intercept = first([undefined, undefined, { status: 402 }], isStart);
		const failure = await engine.failure(run(options), { items: [{}, {}, {}] });
		expect(api.tasks.all).toHaveLength(2);
		for (const { id } of api.tasks.all) expect(failure).toContain(id);
	});
});

describe('a question', () => {
	const askTwice: TaskBehaviour = async ({ ask }) => [
		await ask('How many?', { type: 'integer' }),
		await ask('Pay now?'),
	];

	async function asked(behaviour = askTwice) {
		const { api, engine } = await withAgent(behaviour);
		const [output] = await engine.output(run({ onQuestion: 'return' }));
		const respond = (answer: string, questionId = output.task.inputRequest.id) =>
			about('respond', output.task.id, { answer, questionId });
		return { api, engine, output, respond, task: api.tasks.all[0] };
	}

	test.concurrent('is waited for, or fails the item with its text', async () => {
		const { api, engine } = await withAgent(({ ask }) => ask('Pay now?'));
		const waiting = engine.output(run());
		const { id, inputRequest } = await until('the question', () =>
			api.tasks.all.find((task) => task.inputRequest),
		);
		await engine.output(about('respond', id, { answer: 'false', questionId: inputRequest.id }));
		expect(await waiting).toMatchObject([{ result: false }]);

		expect(await engine.failure(run({ timeoutSeconds: 1 }))).toMatch(/no answer in 1 s.*Pay now\?/);
	});

	test.concurrent('has its link only where that one question goes to a person', async () => {
		const { engine, output, respond, task } = await asked();
		expect(output).toEqual({ task });
		expect(await engine.output(about('get', task.id))).toEqual([{ task }]);
		const others = [
			await engine.output(about('get', task.id), { node: FOR_MODEL }),
			await engine.output(getAll()),
		];
		for (const shown of others) expect(shown[0].task.inputRequest.summary).toBe('How many?');
		expect(JSON.stringify([others, await engine.output(respond('1'))])).not.toContain(
			'grants-access',
		);
	});

	test.concurrent("takes an expression's text as its schema says", async () => {
		const { engine, respond, task } = await asked();
		const answer = respond('={{ $json.text }}');
		expect(await engine.failure(answer, texts('many'))).toMatch(/^'Answer'.*"many"/);
		await engine.output(answer, texts('12'));
		await engine.output({ ...answer, questionId: task.inputRequest.id }, texts('12'));
		expect(task.output).toEqual([12, '12']);
	});

	test.concurrent('must be open, so that an answer never steers a task', async () => {
		const { api, engine, task } = await asked(({ ask, parts: [{ text }] }) =>
			text === 'Do it' ? ask('Pay now?') : never(),
		);
		const [busy] = await engine.output(run({ wait: false }, { instruction: 'Work' }));
		const items = [task, busy.task].map(({ id }) => ({ id }));
		expect(
			await engine.failure(
				about('respond', '={{ $json.id }}', { answer: 'true', questionId: task.inputRequest.id }),
				{ items },
			),
		).toMatch(/has no open question, as its status is running \[item 1\]/);
		expect(api.requests.filter(isAnswer)).toEqual([]);
	});

	test.concurrent('is the only one that gets the answer, from two items or a retry', async () => {
		const { api, engine, respond, task } = await asked();
		api.intercept = first(outage('lose'), isAnswer);
		await engine.output(respond('={{ "3" }}'), { node: RETRY });
		expect(task.inputRequest.summary).toBe('Pay now?');

		const twice = await asked();
		const output = await twice.engine.output(twice.respond('3'), {
			items: [{}, {}],
			node: CONTINUE,
		});
		expect(output.map(({ error }) => error)).toEqual([undefined, 'Another question is open']);
		expect([...api.tasks.steering, ...twice.api.tasks.steering]).toEqual([]);
	});

	test.concurrent('that was answered elsewhere does not pass its answer to the next', async () => {
		const { engine, respond, task } = await asked();
		await engine.output(respond('3'));
		expect(await engine.failure(respond('true'))).toMatch(/another question.*"Pay now\?"/);
		expect(task.status).toBe('awaiting_input');
	});

	test.concurrent('that asks for approval is not for a model to answer', async () => {
		const { engine, respond, task } = await asked(({ ask }) => ask('Pay?', {}, 'approval'));
		const [{ error }] = await engine.output(respond('true'), { node: FOR_MODEL });
		expect([error, task.status]).toEqual(['An AI agent cannot give an approval', 'awaiting_input']);
		await engine.output(respond('true'));
	});

	test.concurrent('that someone else answered meanwhile gets no retried answer', async () => {
		const { api, engine, respond, task } = await asked();
		api.intercept = first([{ status: 402 }], isAnswer);
		const { saved } = await engine.run(respond('3'));
		await engine.output(respond('4'));
		expect(await engine.failure(respond('3'), { retryOf: saved })).toMatch(/another question/);
		expect(task.status).toBe('awaiting_input');
	});
});

test.concurrent('a task is started, fetched later with its file, or canceled', async () => {
	const { api, engine, statuses } = await withAgent(async ({ parts: [{ text }], attach }) => {
		await (text === 'a' ? until('a poll', () => api.requests.some(isPoll)) : never());
		attach('a.txt', Buffer.from('A'));
		return 'Done';
	});
	const started = await engine.output(
		run({ wait: false, concurrency: 1 }, fromItem),
		texts('a', 'b'),
	);
	expect(started.map(Object.keys)).toEqual([['task'], ['task']]);
	const [a, b] = started.map(({ task }) => task.id);

	expect((await engine.run(about('get', a, { options: { wait: true } }))).items).toMatchObject([
		{ json: { result: 'Done' }, binary: { data: { fileName: 'a.txt' } } },
	]);
	api.intercept = first(['lose']);
	expect(await engine.output({ ...about('cancel', ''), taskId: b })).toMatchObject([
		{ task: { id: b } },
	]);
	expect(statuses()).toEqual(['succeeded', 'canceled']);
	expect(await engine.output(about('cancel', a))).toMatchObject([
		{ task: { id: a, status: 'succeeded' } },
	]);
	expect(await engine.failure(about('get', `task_u${'a'.repeat(22)}`))).toMatch(
		/no task with the ID/,
	);
});

test.concurrent(
	'Get Many and the picker keep to the Space, and a slip widens no filter',
	async () => {
		const { api, engine, helper } = await withAgent(() => Promise.reject({}));
		api.agents.create('other', api.space());
		api.agents.create('other', api.space('staging'));
		await engine.run(run({ data: '{}' }, { instruction: 'Pay the rent' }));
		for (const space of ['main', 'staging']) {
			await engine.run(run({}, { agent: byName('other'), space: byName(space) }));
		}
		const [failed, succeeded] = api.tasks.all.map((task) => ({ task }));

		expect(await engine.output(getAll())).toEqual([succeeded, failed]);
		expect(await engine.output(getAll({ status: 'failed' }))).toEqual([failed]);
		expect(await engine.output(getAll({ agent: byId(helper.agent.id) }))).toEqual([failed]);
		expect(await engine.output(getAll({ agent: byName('other') }))).toEqual([succeeded]);
		expect(await engine.failure(getAll({ agent: byName('othr') }))).toMatch(/no Agent named/);
		for (const slip of [{ agent: byName('={{ $json.x }}') }, { status: '={{ $json.x }}' }]) {
			expect(await engine.failure(getAll(slip))).toMatch(/gives no value/);
		}
		expect(await engine.load('searchTasks', about('get', ''), 'rent')).toEqual({
			results: [{ name: 'failed: Pay the rent', value: failed.task.id }],
		});
	},
);
