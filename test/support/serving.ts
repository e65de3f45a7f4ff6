import { post, builtIn, chain, node, reply, wait } from '../../harness/workflows';
import type { TestN8n } from '../../harness/testN8n';
import type { Json } from '../../harness/stand-in/state';

export const serve = (name: string, ...steps: Json[]) =>
	chain(node('Trigger', 'bctrlToolTrigger', { name }), ...steps);

export const urlOf = (n8n: TestN8n, name: string): string =>
	n8n.api.stored(name)[0].tool.implementation.url;

/** What the caller of a served tool gets for each way a workflow can end. Holds in every mode of n8n. */
export function testReplies(n8n: TestN8n): void {
	async function answerOf(name: string, ...steps: Json[]) {
		await n8n.publish(serve(name, ...steps));
		const { status, data } = await post(urlOf(n8n, name), {
			seconds: 70,
			list: [{ n: 1 }, { n: 2 }],
			none: [],
		});
		return { status, data };
	}
	const failure = (message: RegExp) => ({
		status: 500,
		data: { message: expect.stringMatching(message) },
	});
	const split = (fieldToSplitOut: string) => builtIn('Split', 'splitOut', 1, { fieldToSplitOut });

	test("the reply is the last node's first item, also after a short Wait", async () => {
		expect(await answerOf('ends.well', wait(1), split('list'))).toEqual({
			status: 200,
			data: { n: 1 },
		});
	});

	test('a reply is data, whatever its keys', async () => {
		const data = { binaryData: { id: 'filesystem-v2:none' }, error: 'none', text: 'é' };
		expect(await answerOf('ends.oddly', reply(JSON.stringify(data)))).toEqual({
			status: 200,
			data,
		});
	});

	test('a workflow that throws is no success', async () => {
		const stop = builtIn('Stop', 'stopAndError', 1, { errorMessage: 'Private reason' });
		expect(await answerOf('ends.badly', stop)).toEqual(failure(/^The workflow did not succeed$/));
	});

	test('a workflow that times out is no success', async () => {
		await n8n.publish({ ...serve('ends.late', wait(20)), settings: { executionTimeout: 1 } });
		expect((await post(urlOf(n8n, 'ends.late'), {})).status).toBe(500);
	});

	test('a workflow that is stopped is no success', async () => {
		const id = await n8n.publish(serve('ends.stopped', wait(20)));
		const answer = post(urlOf(n8n, 'ends.stopped'), {});
		const execution = await n8n.editor.nthExecution(id, 1);
		await n8n.editor.request('POST', `/executions/${execution}/stop`);
		expect((await answer).status).toBe(500);
	});

	test('a workflow that returns nothing is no success', async () => {
		expect(await answerOf('ends.empty', split('none'))).toEqual(failure(/no item/));
	});

	test('a workflow that parks in a long Wait is no success', async () => {
		expect(await answerOf('ends.later', wait('={{ $json.seconds }}'), reply('{}'))).toEqual(
			failure(/paused/),
		);
	});

	test('nor is one whose sub-workflow parks', async () => {
		const start = builtIn('Start', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
		const value = await n8n.publish(chain(start, wait(70)));
		const run = builtIn('Run', 'executeWorkflow', 1.1, {
			workflowId: { __rl: true, mode: 'id', value },
		});
		expect(await answerOf('ends.elsewhere', run)).toEqual(failure(/paused/));
	});
}
