import assert from 'node:assert/strict';

import { until } from '../../../harness/n8n/service';
import { callWithJson, HOOK_URL } from '../../../harness/parameters';
import type { Json } from '../../../harness/stand-in/state';
import { codeTool, onPublishing, toolServer, withTools } from '../../../harness/toolServer';
import { builtIn, chain, node, reply, wait } from '../../../harness/workflows';
import type { Account } from '../account';
import type { Check } from '../check';
import type { Recorder } from '../recorder';
import { ask } from './calls';

const QUESTION_EVENTS = ['tool_input.requested', 'tool_call.completed', 'tool_call.failed'];

/** Publishes a workflow as a tool, and gives its name and what arrives for it. */
async function serve(account: Account, recorder: Recorder, ...steps: Json[]) {
	const name = account.newName();
	const trigger = node('Trigger', 'bctrlToolTrigger', { name });
	await account.n8n.publish(chain(trigger, ...steps));
	return { name, received: () => recorder.receivedBy(trigger) };
}

async function assertNotRepeated(account: Account, recorder: Recorder, step: Json, status: number) {
	const { name, received } = await serve(account, recorder, step);
	await assert.rejects(account.node(callWithJson(name)), /a retry does not start it again/);
	assert.deepEqual(
		received().map((request) => request.status),
		[status],
	);
}

export const triggerChecks: Check[] = [
	{
		name: 'private-url',
		async run(account) {
			// The tool is never called.
			const url = 'http://private.localhost/hook';
			await assert.rejects(account.newTool({ url }), /webhook\.url_(private|unresolvable)/);
		},
	},
	{
		name: 'url-kept',
		async run(account) {
			const url = `${HOOK_URL}?check=${account.prefix}`;
			assert.equal((await account.newTool({ url })).implementation.url, url);
		},
	},
	{
		name: 'served-call',
		costsMoney: true,
		needsWebhookUrl: true,
		async run(account, recorder) {
			const { name, received } = await serve(account, recorder, reply('={{ { got: $json } }}'));
			const input = { city: 'Évora', days: 3 };
			const calling = account.node(callWithJson(name), [input]);
			await assert.doesNotReject(calling);
			assert.deepEqual(
				received().map(({ method, body }) => [method, body]),
				[['POST', input]],
			);
			assert.deepEqual((await calling)[0].result, { got: input });
		},
	},
	{
		name: 'attached-call',
		costsMoney: true,
		needsWebhookUrl: true,
		async run(account, recorder) {
			const { n8n, prefix } = account;
			const customer = 'Évora & Co';
			const server = toolServer({ namespace: prefix, customer });
			const tool = codeTool('Greet', 'return `${query}, ${$json.customer}`');
			const id = await n8n.publish(withTools(chain(onPublishing(), server), [tool]));
			const { error } = await n8n.editor.finished(await n8n.editor.nthExecution(id, 1));
			assert.ok(!error, `The tool was refused: ${error?.message}`);

			const calling = account.node(callWithJson(`${prefix}.greet`), [{ input: 'Hello' }]);
			await assert.doesNotReject(calling);
			assert.equal(recorder.receivedBy(server).length, 1);
			assert.deepEqual((await calling)[0].result, { text: `Hello, ${customer}` });
		},
	},
	{
		name: 'paused-not-repeated',
		costsMoney: true,
		needsWebhookUrl: true,
		async run(account, recorder) {
			await assertNotRepeated(account, recorder, wait(3600), 409);
			const stop = builtIn('Stop', 'stopAndError', 1, { errorMessage: 'On purpose' });
			await assertNotRepeated(account, recorder, stop, 422);
		},
	},
	{
		name: 'subscription-secret',
		async run(account) {
			const name = `n8n ${account.prefix}_`.padEnd(80, 'aZ9-');
			const { body: made } = await account.request('POST', '/v1/webhooks', {
				body: { url: HOOK_URL, events: ['livecheck.never_sent'], name },
			});
			assert.ok(made.id, `The subscription was refused: ${made.error?.message}`);
			account.deleteLater(`/v1/webhooks/${made.id}`);
			const { body: rotated } = await account.request(
				'POST',
				`/v1/webhooks/${made.id}/rotate-secret`,
			);

			assert.equal(made.name, name);
			assert.ok(rotated.secret && rotated.secret !== made.secret, 'Rotating gave no new secret');
			const bytes = Buffer.from(rotated.secret.replace('whsec_', ''), 'base64').length;
			assert.ok(bytes <= 49, `The signing key has ${bytes} bytes`);
		},
	},
	{
		name: 'event-delivery',
		costsMoney: true,
		needsWebhookUrl: true,
		async run(account, recorder) {
			const trigger = node('Trigger', 'bctrlTrigger', { events: QUESTION_EVENTS });
			const ownSubscriptions = async (): Promise<Json[]> =>
				(await account.request('GET', '/v1/webhooks?limit=200')).body.data.filter(({ url }: Json) =>
					url.includes(trigger.webhookId),
				);
			account.removeLater('the subscription', async () => {
				for (const { id } of await ownSubscriptions()) await account.delete(`/v1/webhooks/${id}`);
			});
			await account.n8n.publish(chain(trigger));
			await ask(account, { onQuestion: 'return' });
			const arrived = async (what: string, count: () => boolean) =>
				await until(what, count).catch(({ message }: Error) => assert.fail(message));

			await arrived('an event', () => recorder.receivedBy(trigger).length > 0);
			assert.equal(recorder.receivedBy(trigger)[0].status, 200, 'The trigger refused the event');

			const deliveries = `/v1/webhooks/${(await ownSubscriptions())[0].id}/deliveries`;
			const [{ id }] = (await account.request('GET', deliveries)).body.data;
			await account.request('POST', `${deliveries}/${id}/redeliver`);
			const ids = () => recorder.receivedBy(trigger).map(({ headers }) => headers['webhook-id']);
			await arrived('a repeat with the same webhook-id', () => new Set(ids()).size < ids().length);
		},
	},
];
