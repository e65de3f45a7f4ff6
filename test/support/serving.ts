import { until } from '../../harness/n8n/service';
import { callWithJson } from '../../harness/parameters';
import type { Json } from '../../harness/stand-in/state';
import type { TestN8n } from '../../harness/testN8n';
import { builtIn, chain, node, post, reply, wait } from '../../harness/workflows';
import { graph } from './graph';

const DID_NOT_SUCCEED =
	/^The run failed, was stopped or timed out\. The workflow's steps may have taken effect, so do not repeat this call\.$/;

export const toolTrigger = (name: string, parameters = {}) =>
	node('Trigger', 'bctrlToolTrigger', { name, ...parameters });

export const serve = (name: string, ...steps: Json[]) => chain(toolTrigger(name), ...steps);

export const urlOf = (n8n: TestN8n, name: string): string =>
	n8n.api.stored(name)[0].tool.implementation.url;

/** Edits a workflow's BCTRL trigger as the editor would, and publishes. */
export async function republish(n8n: TestN8n, id: string, parameters: Json, name?: string) {
	await n8n.editor.editWorkflow(id, ({ nodes, connections }) => {
		const trigger = nodes.find(({ type }) => /bctrl\w*Trigger$/.test(type));
		Object.assign(trigger.parameters, parameters);
		if (!name) return;
		if (connections[trigger.name]) connections[name] = connections[trigger.name];
		delete connections[trigger.name];
		trigger.name = name;
	});
	await n8n.editor.publish(id);
}

export const split = (fieldToSplitOut: string) =>
	builtIn('Split', 'splitOut', 1, { fieldToSplitOut });

export const set = (name: string) => ({ ...reply(JSON.stringify({ from: name })), name });

/** An If or a Filter that looks for a `keep` field. */
export const check = (name: string, type: string) =>
	builtIn(name, type, 2.2, {
		conditions: {
			combinator: 'and',
			options: { version: 2, typeValidation: 'loose' },
			conditions: [
				{
					leftValue: '={{ $json.keep === true }}',
					operator: { type: 'boolean', operation: 'true' },
				},
			],
		},
	});

/** What the caller of a served tool gets for each way a workflow can end. Holds in every mode of n8n. */
export function testReplies(n8n: TestN8n): void {
	const list = [{ n: 1 }, { n: 2, keep: true }, { n: 3 }];
	const request = { seconds: 70, list, none: [] };

	async function answerOf(workflow: Json) {
		const id = await n8n.publish(workflow);
		const { status, data } = await post(urlOf(n8n, workflow.nodes[0].parameters.name), request);
		const execution = await n8n.editor.finished(await n8n.editor.nthExecution(id, 1));
		return { status, data, execution: execution.status };
	}
	const success = (data: Json) => ({ status: 200, data, execution: 'success' });
	const failure = (message: RegExp) => ({
		status: 422,
		data: { message: expect.stringMatching(message) },
		execution: 'error',
	});
	const cutShort = { status: 422, data: { message: expect.stringMatching(DID_NOT_SUCCEED) } };
	const paused = {
		status: 409,
		data: { message: expect.stringMatching(/paused.*do not call again/) },
		execution: 'waiting',
	};

	test('several items are a list, also after a short Wait', async () => {
		expect(await answerOf(serve('ends.well', wait(1), split('list')))).toEqual(success(list));
	});

	test('a reply is data, whatever its keys', async () => {
		const data = { binaryData: { id: 'filesystem-v2:none' }, error: 'none', text: 'é' };
		expect(await answerOf(serve('ends.oddly', reply(JSON.stringify(data))))).toEqual(success(data));
	});

	test('neither an If nor a Filter at the end gives what it rejects', async () => {
		expect(await answerOf(serve('ends.false', check('If', 'if')))).toEqual(failure(/at "If"/));
		expect(await answerOf(serve('ends.kept', split('list'), check('Filter', 'filter')))).toEqual(
			success(list[1]),
		);
	});

	test('a branch that leads nowhere is named', async () => {
		expect(await answerOf(serve('ends.nowhere', check('If', 'if'), set('More')))).toEqual(
			failure(/stopped at "If" with no item/),
		);
	});

	test('a long Wait after the Result Node does not hold back the answer', async () => {
		const trigger = toolTrigger('ends.early', { resultNode: 'Answer' });
		expect(await answerOf(chain(trigger, set('Answer'), wait(70), set('Log')))).toEqual({
			...success({ from: 'Answer' }),
			execution: 'waiting',
		});
	});

	test.each([
		['ends.looped', {}],
		['ends.named', { resultNode: 'Loop' }],
	])('a loop gives each item once: %s', async (name, parameters) => {
		const loop = builtIn('Loop', 'splitInBatches', 3, { batchSize: 1 });
		const nodes = [toolTrigger(name, parameters), split('list'), loop, builtIn('Work', 'noOp', 1)];
		const links = ['Trigger>Split', 'Split>Loop', 'Loop:1>Work', 'Work>Loop'];
		expect(await answerOf(graph(nodes, ...links))).toEqual(success(list));
	});

	test('no item is a failure, or an empty list for All Items', async () => {
		expect(await answerOf(serve('ends.empty', split('none')))).toEqual(failure(/no item/));
		const trigger = toolTrigger('ends.bare', { respondWith: 'all' });
		expect(await answerOf(chain(trigger, split('none')))).toEqual(success([]));
	});

	test('a file is no result', async () => {
		const file = builtIn('File', 'convertToFile', 1.1, { operation: 'toJson' });
		expect(await answerOf(serve('ends.filed', file))).toEqual(failure(/"File" gave only a file/));
	});

	test('a workflow that throws is no success', async () => {
		const stop = builtIn('Stop', 'stopAndError', 1, { errorMessage: 'Private reason' });
		expect(await answerOf(serve('ends.badly', stop))).toEqual(failure(DID_NOT_SUCCEED));
	});

	test('a workflow that times out is no success', async () => {
		await n8n.publish({ ...serve('ends.late', wait(20)), settings: { executionTimeout: 1 } });
		expect(await post(urlOf(n8n, 'ends.late'), {})).toMatchObject(cutShort);
	});

	test('a workflow that is stopped is no success', async () => {
		const id = await n8n.publish(serve('ends.stopped', wait(20)));
		const answer = post(urlOf(n8n, 'ends.stopped'), {});
		const execution = await n8n.editor.nthExecution(id, 1);
		await n8n.editor.request('POST', `/executions/${execution}/stop`);
		expect(await answer).toMatchObject(cutShort);
	});

	test.each([
		['pauses', [wait(70), reply('{}')], /409.*do not call again/],
		['fails', [builtIn('Stop', 'stopAndError', 1, { errorMessage: 'No' })], /422.*do not repeat/],
		['misses', [split('none')], /422.*no item.*do not repeat/],
	])(
		'a workflow that %s runs once, though its caller has Retry On Fail',
		async (how, steps, message) => {
			const id = await n8n.publish(serve(`once.${how}`, ...steps));
			const retry = { retryOnFail: true, maxTries: 3, waitBetweenTries: 1 };
			const { error } = await n8n.runNode(callWithJson(`once.${how}`), [{}], retry);

			expect(error.message).toMatch(message);
			expect(await n8n.editor.executionsOf(id)).toHaveLength(1);
		},
	);

	test('a workflow whose sub-workflow pauses says so too', async () => {
		const start = builtIn('Start', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
		const value = await n8n.publish(chain(start, wait(70)));
		const run = builtIn('Run', 'executeWorkflow', 1.1, {
			workflowId: { __rl: true, mode: 'id', value },
		});
		expect(await answerOf(serve('ends.elsewhere', run))).toEqual(paused);
	});
}

/** Holds in every mode of n8n. */
export function testRepeats(n8n: TestN8n): void {
	test('an event starts the workflow once, when repeated at once and after a restart', async () => {
		const trigger = node('Trigger', 'bctrlTrigger', { otherEvents: 'sent.again' });
		const id = await n8n.publish(chain(trigger, builtIn('Work', 'noOp', 1)));
		const { staticData } = await n8n.editor.request('GET', `/workflows/${id}`);
		const emit = async (eventId: string) =>
			(await n8n.api.events.emit('sent.again', {}, eventId))[0];
		async function workDone(executions: number) {
			await n8n.editor.nthExecution(id, executions);
			const all = await n8n.editor.executionsOf(id);
			const runs = await Promise.all(all.map((each) => n8n.editor.finished(each.id)));
			return runs.flatMap((run) => (run.runData.Work ? run.output('Work')[0].id : [])).sort();
		}

		expect(await Promise.all(Array(5).fill('a').map(emit))).toEqual(Array(5).fill(200));
		expect(await workDone(1)).toEqual(['a']);

		await n8n.restart();
		await until('the webhook', async () => (await emit('a')) === 200);
		await emit('b');
		expect(await workDone(3)).toEqual(['a', 'b']);
		expect((await n8n.editor.request('GET', `/workflows/${id}`)).staticData).toEqual(staticData);
	});
}

/** Adds a branch to a workflow whose runs write static data, and last until the test ends them. */
export function withSlowWriter(n8n: TestN8n, workflow: Json) {
	const start = builtIn('Slow', 'webhook', 2, { httpMethod: 'POST', responseMode: 'lastNode' });
	start.parameters.path = start.webhookId;
	const writer = chain(
		start,
		builtIn('Write', 'code', 2, { jsCode: "$getWorkflowStaticData('global').n = 1; return [{}];" }),
		builtIn('Hold', 'httpRequest', 4.2, { url: `${n8n.api.url}/hold` }),
	);
	return {
		workflow: {
			...workflow,
			nodes: [...workflow.nodes, ...writer.nodes],
			connections: { ...workflow.connections, ...writer.connections },
		},
		/** Does the work while such a run is under way, and then lets that run save its older copy. */
		async during(id: string, work: () => Promise<void>) {
			const { staticData: older } = await n8n.editor.request('GET', `/workflows/${id}`);
			n8n.api.intercept = async ({ path }) => {
				if (path !== '/hold') return;
				await work();
				return { status: 200, text: '{}' };
			};
			expect((await post(`${n8n.editor.url}/webhook/${start.webhookId}`, {})).status).toBe(200);
			n8n.api.intercept = () => {};
			const { staticData } = await n8n.editor.request('GET', `/workflows/${id}`);
			expect(staticData).toEqual({ ...older, global: { n: 1 } });
		},
	};
}
