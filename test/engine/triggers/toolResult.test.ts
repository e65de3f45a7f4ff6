import type { Json } from '../../../harness/stand-in/state';
import { node, post } from '../../../harness/workflows';
import { workflowOf } from '../../../nodes/Bctrl/run/internals';
import { graph } from '../../support/graph';
import { step, stepType, TriggerHost } from '../../support/triggerHost';

const [A, B] = [{ a: 1 }, { b: 2 }];
const NOT_FOUND = { found: false, error: 'No such order' };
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

const IF = { type: 'n8n-nodes-base.if' };
const SWITCH = { type: 'n8n-nodes-base.switch' };
const LOOP = { type: 'n8n-nodes-base.splitInBatches' };
const OFF = { disabled: true };
const all = { respondWith: 'all' };
const listExample = { outputSchemaType: 'example', outputExample: '[{ "a": 1 }]' };
const outputFields = { outputSchemaType: 'fields', outputFields: { field: [{ name: 'a' }] } };
const CONTINUE = { onError: 'continueRegularOutput' };
const ifThenMore = [step('If', [[], [A]], IF), step('More', [[B]])];
const answerAndLog = [step('Answer', [[A]]), step('Log', [[B]])];
const failing = [step('Try', [[{ error: 'private' }]], ERROR_OUTPUT), ...answerAndLog];
const tries = ['Start>Try', 'Try>Answer', 'Try:1>Log'];

test.each<Case>([
	['one item is an object', {}, [step('End', [[A]])], A],
	['several are a list', {}, [step('End', [[A, B]])], [A, B]],
	['All Items makes a list of one', all, [step('End', [[A]])], [A]],
	['All Items allows none', all, [step('End', [[]])], []],
	['First Item leaves out the rest', { respondWith: 'first' }, [step('End', [[A, FILE]])], A],
	['only the first output counts', {}, [step('If', [[A], [B]], IF)], A],
	['also when named', { resultNode: 'If' }, [step('If', [[A], [B]], IF)], A],
	['discards do not', {}, [step('Filter', [[A], [B]], { outputs: 1 })], A],
	['a named node after an error output answers', { resultNode: 'Answer, Log' }, failing, B, tries],
	['a field named error is data', {}, [step('End', [[NOT_FOUND]], CONTINUE)], NOT_FOUND],
	[
		'a node that is set to continue may pass on an error',
		{},
		[step('Log', [[{ error: 'no' }]], CONTINUE), step('End', [[A]])],
		A,
		['Start>Log', 'Log>End'],
	],
	[
		'or throw',
		{},
		[step('Log', [[B]], { throws: 'no', ...CONTINUE }), step('End', [[A]])],
		A,
		['Start>Log', 'Log>End'],
	],
	[
		'a node after the result may throw, despite an error output',
		{ resultNode: 'Answer' },
		[step('Try', [[B]], { throws: 'no', ...ERROR_OUTPUT }), ...answerAndLog],
		A,
		['Start>Answer', 'Answer>Try', 'Try>Log'],
	],
	[
		'an error output takes only the items that failed',
		all,
		[step('End', [[A, { error: 'no' }]], ERROR_OUTPUT)],
		[A],
	],
	[
		'a loop after the result need not finish',
		{ resultNode: 'Answer' },
		[...answerAndLog, step('Loop', [[], [A]], LOOP)],
		A,
		['Start>Answer', 'Answer>Loop', 'Loop:1>Log'],
	],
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
		'a branch that did not fire leaves the named node alone',
		{ resultNode: 'Reply' },
		[step('Reply', [[B]]), ...ifThenMore],
		B,
		['Start>Reply', 'Start>If', 'If>More'],
	],
	[
		'each run of the end counts',
		{},
		[...answerAndLog, step('End', [[A]])],
		[A, A],
		['Start>Answer', 'Start>Log', 'Answer>End', 'Log>End'],
	],
	['a list is described', listExample, [step('End', [[A]])], [A]],
	[
		'a list is described, for First Item',
		{ ...listExample, respondWith: 'first' },
		[step('End', [[A, B]])],
		[A],
	],
	[
		'a list is described behind a reference',
		{
			outputSchemaType: 'jsonSchema',
			outputSchema: '{"$ref":"#/$defs/a","$defs":{"a":{"type":["array","null"]}}}',
		},
		[step('End', [[A]])],
		[A],
	],
	[
		'items that take different sides all count when both are named',
		{ resultNode: 'Answer, Log' },
		[step('If', [[A], [B]], IF), ...answerAndLog],
		[A, B],
		['Start>If', 'If>Answer', 'If:1>Log'],
	],
	[
		'a node without outputs is no end',
		{},
		[step('End', [[A]]), ...ifThenMore.slice(0, 1), step('Stop', [])],
		A,
		['Start>End', 'Start>If', 'If>Stop'],
	],
	['a deactivated node is no end', {}, [step('Answer', [[A]]), step('Log', [[B]], OFF)], A],
	[
		'nor does it hide the end after it',
		{},
		[step('Skip', [[B]], OFF), step('End', [[A]])],
		A,
		['Start>Skip', 'Skip>End'],
	],
	[
		'nor is it a result when named',
		{ resultNode: 'Answer, Log' },
		[step('Answer', [[A]]), step('Log', [[B]], OFF)],
		A,
	],
	['names give the order', { resultNode: 'Log,Answer, Log,' }, answerAndLog, [B, A]],
	['names may be in quotes', { resultNode: '"Answer", "Log"' }, answerAndLog, [A, B]],
	[
		'a name may hold a comma',
		{ resultNode: 'Answer, Log' },
		[...answerAndLog, step('Answer, Log', [[{ c: 3 }]])],
		{ c: 3 },
	],
	[
		'a search before the end may find nothing',
		all,
		[step('Search', [[]]), step('End', [[A]])],
		[],
		['Start>Search', 'Search>End'],
	],
	[
		'also when it is not named',
		{ ...all, resultNode: 'End' },
		[step('Search', [[]]), step('End', [[A]])],
		[],
		['Start>Search', 'Search>End'],
	],
	[
		'a named node gives no items on their way to another',
		{ resultNode: 'Search, End' },
		[step('Search', [[B]]), step('End', [[A]])],
		A,
		['Start>Search', 'Search>End'],
	],
	['All Items makes an empty list of a dead end', all, ifThenMore, [], ['Start>If', 'If>More']],
])('%s', async (...[, parameters, steps, expected, links]) => {
	const { host, call } = await serve(parameters, steps, links);
	const { status, data } = await call();
	expect({ status, data }).toEqual({ status: 200, data: expected });
	expect(host.runs).toMatchObject([{ status: 'success', changedStaticData: false }]);
});

test.each<Case>([
	[
		'two ends that both gave items',
		{},
		[step('If', [[A], [B]], IF), ...answerAndLog],
		/"Answer" and "Log".*'Result Node'/,
		['Start>If', 'If>Answer', 'If:1>Log'],
	],
	[
		'a loop that stops short, even for All Items',
		all,
		[step('Loop', [[], [A]], LOOP), step('Search', [[]])],
		/loop "Loop" did not finish/,
		['Start>Loop', 'Loop:1>Search', 'Search>Loop'],
	],
	['a dead end', {}, ifThenMore, /stopped at "If" with no item/, ['Start>If', 'If>More']],
	[
		'a Result Node that did not run',
		{ resultNode: 'More' },
		ifThenMore,
		/stopped at "If" with no item from "More"/,
		['Start>If', 'If>More'],
	],
	['only discards', {}, [step('Filter', [[], [B]], { outputs: 1 })], /stopped at "Filter"/],
	[
		'a rejection',
		{},
		[step('If', [[A], []], IF), step('More', [[B]])],
		/stopped at "If"/,
		['Start>If', 'If:1>More'],
	],
	['only the false side', {}, [step('If', [[], [A]], IF)], /stopped at "If"/],
	[
		'a node with an error output that throws as a whole, whose input n8n sends down the success side',
		{},
		[step('Try', [[B]], { throws: 'private', ...ERROR_OUTPUT }), ...answerAndLog],
		/^"Try" did not succeed/,
		tries,
	],
	['an alert after an error output', {}, failing, /^"Try" did not succeed/, tries],
	['only a file', {}, [step('End', [[A, FILE]])], /"End" gave only a file/],
	['only a file, kept in the JSON', {}, [step('End', [[{ _files: FILE.binary }]])], /only a file/],
	[
		'only errors, even for All Items',
		all,
		[step('End', [[{ error: 'private' }]], ERROR_OUTPUT)],
		/^"End" did not succeed/,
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
	expect(status).toBe(422);
	expect(data.message).toMatch(message);
	expect(data.message).not.toContain('private');
	expect(host.runs[0].status).toBe('error');
	expect(data.message).toContain(host.runs[0].error.message);
});

describe('with Result Node inside a loop', () => {
	async function call(resultNode: string, found: Json[][]) {
		const links = ['Start>Loop', 'Loop:1>Search', 'Search>Shape', 'Shape>Loop'];
		const steps = [step('Loop', [[], []], LOOP), step('Search', [[]]), step('Shape', [[B]])];
		const served = await serve({ ...all, resultNode }, steps, links);
		served.host.stepType = (outputs) => ({
			...stepType(outputs),
			async execute(this: Json) {
				const round = this.getWorkflowDataProxy(0).$runIndex;
				const Loop = round < found.length ? [[], [{}]] : [[{}], []];
				const given = { Loop, Search: [found[round]], Shape: [[B]] }[this.getNode().name];
				return given.map((items) => items.map((json) => ({ json })));
			},
		});
		return (await served.call()).data;
	}

	test('a named search adds nothing of its own', async () => {
		expect(await call('Shape, Search', [[A], [A]])).toEqual([B, B]);
	});

	test('a round without items is a failure, and no shorter list', async () => {
		expect((await call('Shape', [[A], [], [A]])).message).toMatch(/loop "Loop" did not finish/);
	});
});

test('a paused run answers 409, and one that throws keeps its reason', async () => {
	const paused = await serve({}, [step('Wait', [[A]], { pauses: true })]);
	const failed = await serve({}, [step('End', [[A]], { throws: 'private' })]);
	expect(await paused.call()).toMatchObject({
		status: 409,
		data: { message: expect.stringContaining('do not call again') },
	});
	expect(await failed.call()).toMatchObject({
		status: 422,
		data: { message: expect.stringMatching(/^The run failed.*do not repeat this call.$/) },
	});
});

test('with All Items, the output fields describe the entries of a list', async () => {
	const { tool } = await serve({ ...all, ...outputFields }, []);
	expect(tool.outputSchema).toEqual({
		type: 'array',
		items: { type: 'object', properties: { a: { type: 'string' } } },
	});
});

test.each<Case>([
	['two ends', {}, answerAndLog, /"Answer" and "Log".*'Result Node'/],
	['two ends, also for First Item', { respondWith: 'first' }, answerAndLog, /'Result Node'/],
	[
		'a Switch that sends to all matching outputs',
		{},
		[
			step('Switch', [[A], []], { ...SWITCH, options: { allMatchingOutputs: true } }),
			...answerAndLog,
		],
		/"Answer" and "Log"/,
		['Start>Switch', 'Switch>Answer', 'Switch:1>Log'],
	],
	[
		'an unknown node with two outputs',
		{},
		[step('Compare', [[A], []]), ...answerAndLog],
		/"Answer" and "Log"/,
		['Start>Compare', 'Compare>Answer', 'Compare:1>Log'],
	],
	[
		'a name that no node has',
		{ resultNode: 'Log, answer' },
		answerAndLog,
		/'Result Node' names "answer", but no node.*"Log", "Answer"/,
	],
	[
		'a name with a comma in a list',
		{ resultNode: 'Yes, No, thanks' },
		[step('Yes', [[A]]), step('No, thanks', [[B]])],
		/names "No".*cannot hold a comma/,
	],
	['a name that is only a comma', { resultNode: ',' }, answerAndLog, /'Result Node' names ","/],
	[
		'a deactivated Result Node',
		{ resultNode: 'End' },
		[step('End', [[A]], OFF)],
		/names "End".*is active/,
	],
	[
		'All Items with a schema for an object',
		{ ...all, outputSchemaType: 'jsonSchema', outputSchema: '{"type":"object"}' },
		[],
		/not described as a list/,
	],
])('publishing stops on %s', async (...[, parameters, steps, message, links]) => {
	await expect(serve(parameters, steps, links)).rejects.toThrow(message);
});

test('a sub-node is no end, and does not keep its owner from being one', async () => {
	const { host, call } = await serve(
		{},
		[step('Agent', [[A]]), step('Model', [[B]])],
		['Start>Agent'],
	);
	const type = 'ai_languageModel';
	host.draft.connections.Model = { [type]: [[{ node: 'Agent', type, index: 0 }]] };
	await host.publish();
	expect((await call()).data).toEqual(A);
});

test('a paused run answers only once no result node is still to run', async () => {
	const steps = [...answerAndLog, step('Wait', [[A]], { pauses: true })];
	const links = ['Start>Answer', 'Answer>Wait', 'Wait>Log'];
	const answered = await serve({ resultNode: 'Answer' }, steps, links);
	expect(await answered.call()).toMatchObject({ status: 200, data: A });

	const split = [step('If', [[A], [B]], IF), ...steps];
	const partial = await serve({}, split, ['Start>If', 'If>Answer', 'If:1>Wait', 'Wait>Log']);
	expect((await partial.call()).status).toBe(409);
	expect(partial.host.runs[0].runData.Answer).toHaveLength(1);
});

test("a context without n8n's connections is refused plainly", () => {
	expect(() => workflowOf({ workflow: { nodes: {} } } as Json)).toThrow(
		/how the nodes are connected/,
	);
});

test("without n8n's run hooks, nothing runs and both sides are told why", async () => {
	const { host, call } = await serve({}, [step('End', [[A]])]);
	host.beforeRun = (data) => {
		const { hooks } = data;
		data.hooks = { runHook: hooks.runHook.bind(hooks) };
	};
	const reason = expect.stringContaining('does not tell the node when a run ends');

	expect(await call()).toMatchObject({ status: 422, data: { message: reason } });
	expect(host.runs[0].error.message).toEqual(reason);
	expect(Object.keys(host.runs[0].runData)).toEqual(['Start']);
});

test('a long number in the request arrives as its digits', async () => {
	const { call } = await serve({}, []);
	const { data } = await call(Buffer.from('{"id":1234567890123456789,"n":5}'));
	expect(data).toEqual({ id: '1234567890123456789', n: 5 });
});
