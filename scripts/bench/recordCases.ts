// The operations on calls, tasks, browsers and Agents, each on few items and on many.
import { setTimeout as delay } from 'node:timers/promises';

import { byId, byName, callWithJson, named } from '../../harness/parameters';
import type { StandIn } from '../../harness/stand-in';
import { timestamps, type Json } from '../../harness/stand-in/state';
import { node } from '../../harness/workflows';
import { paging, send, type Case } from './cases';

const EMPTY = '={{ "{}" }}';
const SIDE_BY_SIDE = { concurrency: 100 };

const before = (parameters: Json) => node('Before', 'bctrl', parameters);

const prompts = (count: number) => named(count).map(({ name }) => ({ prompt: name }));

const withAgent = (count: number, behaviour: Json) => (api: StandIn) => {
	api.agents.create('bench', api.space());
	api.tasks.behaviours.set('bench', behaviour);
	return named(count);
};

const runTask = {
	resource: 'task',
	operation: 'run',
	agent: byName('bench'),
	instruction: '={{ $json.name }}',
};

const askingCalls = (count: number) => ({
	prepare: () => prompts(count),
	before: before(callWithJson('human.request', { options: { ...SIDE_BY_SIDE, wait: false } })),
});

const askingTasks = (count: number, options: Json = { wait: false }) => ({
	prepare: withAgent(count, ({ ask }: Json) => ask('Go?', {})),
	before: before({ ...runTask, options: { ...SIDE_BY_SIDE, ...options } }),
});

const CALL = '/v1/tool-calls/{{ $json.call.id }}';
const TASK = '/v1/tasks/{{ $json.task.id }}';
const onCall = (operation: string) => ({
	resource: 'toolCall',
	operation,
	toolCallId: '={{ $json.call.id }}',
	answer: 'true',
});
const onTask = (operation: string) => ({
	resource: 'task',
	operation,
	taskId: byId('={{ $json.task.id }}'),
	questionId: '={{ $json.task.inputRequest.id }}',
	answer: 'true',
});
const startBrowser = { resource: 'browser', operation: 'start' };

const eachOf = (count: number): Case[] => [
	{ name: `Get ${count} calls`, ...askingCalls(count), ours: onCall('get'), http: [{ url: CALL }] },
	{
		name: `Cancel ${count} calls`,
		...askingCalls(count),
		ours: onCall('cancel'),
		http: [{ method: 'POST', url: `${CALL}/cancel` }],
	},
	{
		name: `Answer ${count} calls`,
		...askingCalls(count),
		ours: onCall('respond'),
		http: [send('POST', `${CALL}/respond`, EMPTY)],
	},
	{
		name: `Run ${count} tasks of 100 ms, concurrency 100`,
		prepare: withAgent(count, () => delay(100, 'Done')),
		ours: { ...runTask, options: SIDE_BY_SIDE },
		http: [
			send('POST', '/v1/tasks', '={ "agent": "bench", "input": "{{ $json.name }}" }'),
			{ url: '/v1/tasks/{{ $json.id }}?wait=60' },
		],
	},
	{ name: `Get ${count} tasks`, ...askingTasks(count), ours: onTask('get'), http: [{ url: TASK }] },
	{
		name: `Cancel ${count} tasks`,
		...askingTasks(count),
		ours: onTask('cancel'),
		http: [send('POST', `${TASK}/cancel`, EMPTY)],
	},
	{
		name: `Answer ${count} tasks`,
		...askingTasks(count, { onQuestion: 'return' }),
		ours: onTask('respond'),
		http: [
			{ url: TASK },
			send(
				'POST',
				'/v1/tasks/{{ $json.id }}/input',
				'={ "requestId": "{{ $json.inputRequest.id }}", "input": true }',
			),
		],
	},
	{
		name: `Start ${count} browsers`,
		prepare: () => named(count),
		ours: { ...startBrowser, stopWhenDone: false },
		http: [send('POST', '/v1/browsers?wait=60', EMPTY)],
	},
	{
		name: `Stop and delete ${count} temporary browsers`,
		prepare: () => named(count),
		before: before({ ...startBrowser, stopWhenDone: false }),
		ours: { resource: 'browser', operation: 'stop', browser: byId('={{ $json.browser.id }}') },
		http: [
			send('POST', '/v1/browsers/{{ $json.browser.id }}/stop?wait=60', EMPTY),
			{ method: 'DELETE', url: '/v1/browsers/{{ $json.id }}' },
		],
	},
];

/** Puts records straight into the stand-in, with no more in them than its list needs. */
export const FILL: Record<string, (api: StandIn, count: number) => void> = {
	toolCall(api, count) {
		for (const { name: id } of named(count)) {
			api.state.calls[id] = {
				call: { id, tool: id, status: 'succeeded', ...timestamps() },
				spaceId: api.space(),
				input: {},
			};
		}
	},
	task(api, count) {
		const { id: agentId, spaceId } = api.agents.create('bench', api.space()).agent;
		for (const { name: id } of named(count)) {
			api.state.tasks[id] = {
				id,
				agentId,
				spaceId,
				input: id,
				status: 'succeeded',
				artifacts: [],
				...timestamps(),
			};
		}
	},
	agent(api, count) {
		for (const { name } of named(count)) api.agents.create(name, api.space());
	},
	file(api, count) {
		for (const { name: id } of named(count)) {
			api.state.files[id] = {
				file: { id, filename: id, path: id, spaceId: api.space(), ...timestamps() },
				bytes: Buffer.alloc(0),
			};
		}
	},
	browser(api, count) {
		const [, idle] = api.state.browsers;
		for (const { name } of named(count - 2))
			api.state.browsers.push({
				...idle,
				browser: { ...idle.browser, id: name, name, ...timestamps() },
			});
	},
};

const PATHS = { toolCall: 'tool-calls', task: 'tasks', agent: 'agents', browser: 'browsers' };

const listOf = (count: number): Case[] =>
	Object.entries(PATHS).map(([resource, path]) => ({
		name: `Get Many of ${count} ${path.replace('-', ' ')}`,
		prepare(api) {
			FILL[resource](api, count);
			return [{}];
		},
		ours: { resource, operation: 'getAll', returnAll: true },
		http: [{ url: `/v1/${path}?limit=200`, options: { pagination: { pagination: paging } } }],
		outputs: count,
	}));

export const recordCases: Case[] = [...eachOf(5), ...eachOf(300), ...listOf(5), ...listOf(3000)];
