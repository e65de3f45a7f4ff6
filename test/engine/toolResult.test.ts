import type { Json } from '../../harness/stand-in/state';
import { node, post } from '../../harness/workflows';
import { graph } from '../support/graph';
import { step, TriggerHost } from '../support/triggerHost';

const [A, B] = [{ a: 1 }, { b: 2 }];
const FILE = { binary: { data: { data: 'aGk=', mimeType: 'text/plain' } } };
const ERROR_OUTPUT = { onError: 'continueErrorOutput' };

async function serve(parameters: Json, steps: Json[], links?: string[]) {
	const trigger = node('Start', 'bctrlToolTrigger', { name: 'my.tool', ...parameters });
	const host = await TriggerHost.start(
		graph([trigger, ...steps], ...(links ?? steps.map(({ name }) => `Start>${name}`))),
	);
	await host.publish();
	const { tool } = host.api.stored('my.tool')[0];
	return { host, tool, call: async (body: Json = {}) => await post(tool.implementation.url, body) };
}

type Case = [title: string, parameters: Json, steps: Json[], expected: Json, links?: string[]];

const all = { respondWith: 'all' };
const outputFields = { outputSchemaType: 'fields', outputFields: { field: [{ name: 'a' }] } };
const ifThenMore = [step('If', [[], [A]]), step('More', [[B]])];
const answerAndLog = [step('Answer', [[A]]), step('Log', [[B]])];

test.each<Case>([
	['one item is an object', {}, [step('End', [[A]])], A],
	['several are a list', {}, [step('End', [[A, B]])], [A, B]],
	['All Items makes a list of one', all, [step('End', [[A]])], [A]],
	['All Items allows none', all, [step('End', [[]])], []],
	['First Item leaves out the rest', { respondWith: 'first' }, [step('End', [[A, FILE]])], A],
	['any output of a last node counts', {}, [step('Switch', [[], [A], [B]])], [A, B]],
	['discards do not', {}, [step('Filter', [[A], [B]], { outputs: 1 })], A],
	['nor does an error output', {}, [step('End', [[A, { error: 'no' }]], ERROR_OUTPUT)], A],
	['a file beside fields is no obstacle', {}, [step('End', [[{ ...A, ...FILE }]])], A],
	['Result Node decides', { resultNode: ' Answer ' }, answerAndLog, A],
	[
		'Result Node may be before the end',
		{ resultNode: 'Answer' },
		answerAndLog,
		A,
		['Start>Answer', 'Answer>Log'],
	],
	[
		'a branch that did not fire is no end',
		{},
		[step('Reply', [[B]]), ...ifThenMore],
		B,
		['Start>Reply', 'Start>If', 'If>More'],
	],
	[
		'an unconnected first output is one',
		{},
		[step('If', [[A], []]), step('More', [[B]])],
		A,
		['Start>If', 'If:1>More'],
	],
	[
		'each run of the end counts',
		{},
		[...answerAndLog, step('End', [[A]])],
		[A, A],
		['Start>Answer', 'Start>Log', 'Answer>End', 'Log>End'],
	],
])('%s', async (...[, parameters, steps, expected, links]) => {
	const { host, call } = await serve(parameters, steps, links);
	const { status, data } = await call();
	expect({ status, data }).toEqual({ status: 200, data: expected });
	expect(host.runs).toMatchObject([{ status: 'success', changedStaticData: false }]);
});

test.each<Case>([
	['two ends', {}, answerAndLog, /at "Answer" and "Log".*'Result Node'/],
	['two ends, also for First Item', { respondWith: 'first' }, answerAndLog, /'Result Node'/],
	['a dead end', {}, ifThenMore, /ended at "If" with no item/, ['Start>If', 'If>More']],
	[
		'a Result Node that did not run',
		{ resultNode: 'More' },
		ifThenMore,
		/ended at "If" with no item from "More"/,
		['Start>If', 'If>More'],
	],
	['only discards', {}, [step('Filter', [[], [B]], { outputs: 1 })], /ended at "Filter"/],
	['only a file', {}, [step('End', [[A, FILE]])], /"End" gave only a file/],
	['only a file, kept in the JSON', {}, [step('End', [[{ _files: FILE.binary }]])], /only a file/],
	[
		'only errors, even for All Items',
		all,
		[step('End', [[{ error: 'private' }]], ERROR_OUTPUT)],
		/^"End" did not succeed/,
	],
	[
		'a Result Node that threw and passed its input on',
		{ resultNode: 'Try' },
		[
			step('Try', [[A]], { throws: 'private', onError: 'continueRegularOutput' }),
			step('Log', [[B]]),
		],
		/^"Try" did not succeed/,
		['Start>Try', 'Try>Log'],
	],
	[
		'a list where one object was promised',
		outputFields,
		[step('End', [[A, B]])],
		/2 items.*'Respond With'/,
	],
])('the call and the execution fail on %s', async (...[, parameters, steps, message, links]) => {
	const { host, call } = await serve(parameters, steps, links);
	const { status, data } = await call();
	expect(status).toBe(500);
	expect(data.message).toMatch(message);
	expect(data.message).not.toContain('private');
	expect(host.runs[0].status).toBe('error');
	expect(data.message).toContain(host.runs[0].error.message);
});

test('a paused run answers 409, and one that throws keeps its reason', async () => {
	const paused = await serve({}, [step('Wait', [[A]], { pauses: true })]);
	const failed = await serve({}, [step('End', [[A]], { throws: 'private' })]);
	expect(await paused.call()).toMatchObject({
		status: 409,
		data: { message: expect.stringContaining('do not call again') },
	});
	expect(await failed.call()).toMatchObject({
		status: 500,
		data: { message: 'The workflow did not succeed' },
	});
});

test('with All Items, the output fields describe the entries of a list', async () => {
	const { tool } = await serve({ ...all, ...outputFields }, []);
	expect(tool.outputSchema).toEqual({
		type: 'array',
		items: { type: 'object', properties: { a: { type: 'string' } } },
	});
});

test('a Result Node that is not there stops publishing', async () => {
	await expect(serve({ resultNode: 'answer' }, answerAndLog)).rejects.toThrow(
		/'Result Node' is "answer", but no node.*Enter one of: (Answer, Log|Log, Answer)/,
	);
});

test("without n8n's run hooks, nothing runs and both sides are told why", async () => {
	const { host, call } = await serve({}, [step('End', [[A]])]);
	host.beforeRun = (data) => {
		const { hooks } = data;
		data.hooks = { runHook: hooks.runHook.bind(hooks) };
	};
	const reason = expect.stringContaining('does not tell the trigger when a run ends');

	expect(await call()).toMatchObject({ status: 500, data: { message: reason } });
	expect(host.runs[0].error.message).toEqual(reason);
	expect(Object.keys(host.runs[0].runData)).toEqual(['Start']);
});

test('a long number in the request arrives as its digits', async () => {
	const { call } = await serve({}, []);
	const { data } = await call(Buffer.from('{"id":1234567890123456789,"n":5}'));
	expect(data).toEqual({ id: '1234567890123456789', n: 5 });
});
