import { until } from '../../harness/n8n/service';
import { signedHeaders } from '../../harness/stand-in/webhooks';
import { TestN8n } from '../../harness/testN8n';
import { chain, node, post } from '../../harness/workflows';
import { republish, testRepeats, withSlowWriter } from '../support/serving';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());

const EVENTS = ['run.completed', 'not.listed', 'typed.in'];
const OTHER_SECRET = `whsec_${Buffer.from('another secret').toString('base64')}`;

async function draft(settings = {}) {
	const trigger = node('Trigger', 'bctrlTrigger', {
		events: EVENTS.slice(0, 2),
		otherEvents: ' typed.in, ',
	});
	const url = `${n8n.editor.url}/webhook/${trigger.webhookId}/webhook`;
	const at = (address = url) => n8n.api.events.at(address);
	const deliver = async (body = '{"a":1}', headers = signedHeaders(at()[0].secrets, body)) =>
		(await post(url, Buffer.from(body), { 'Content-Type': 'application/json', ...headers })).status;
	const { workflow, during } = withSlowWriter(n8n, chain({ ...trigger, ...settings }));
	return { id: await n8n.add(workflow), url, at, deliver, during };
}

test('a published trigger has one subscription, and a test has its own', async () => {
	const { id, url, at } = await draft();
	const bystander = n8n.api.events.create({ url: `${url}/other`, events: ['view.created'] });
	await n8n.editor.publish(id);
	expect(at()).toMatchObject([{ webhook: { events: EVENTS } }]);

	await republish(n8n, id, { events: [], otherEvents: 'only.here' });
	await n8n.editor.start(id, 'Trigger');
	await n8n.editor.start(id, 'Trigger');
	expect(await n8n.api.events.emit('only.here', { runId: 'r' })).toEqual([200, 200]);
	await n8n.editor.nthExecution(id, 2);
	await until('the end of the test', () => !at(url.replace('/webhook/', '/webhook-test/'))[0]);
	expect(at()).toMatchObject([{ webhook: { events: ['only.here'], enabled: true } }]);

	await n8n.editor.unpublish(id);
	expect(at()).toMatchObject([{ webhook: { enabled: false } }]);
	expect(at(bystander.url)).toMatchObject([{ webhook: { enabled: true } }]);
});

test('deliveries go on when a run saves static data from before a republish, or from before the trigger', async () => {
	const [edited, added] = [await draft(), await draft({ disabled: true })];
	for (const { id } of [edited, added]) await n8n.editor.publish(id);

	await edited.during(edited.id, () =>
		republish(n8n, edited.id, { events: ['run.failed'] }, 'Renamed'),
	);
	await added.during(added.id, async () => {
		await n8n.editor.editWorkflow(added.id, ({ nodes }) => delete nodes[0].disabled);
		await n8n.editor.publish(added.id);
	});
	expect([await edited.deliver(), await added.deliver()]).toEqual([200, 200]);

	await n8n.restart();
	await until('the webhook', async () => (await edited.deliver()) !== 404);
	expect([await edited.deliver(), await added.deliver()]).toEqual([200, 200]);
});

testRepeats(n8n);

test('only a fresh signature over the raw bytes starts an execution', async () => {
	const { id, at, deliver } = await draft();
	await n8n.editor.publish(id);
	const { secrets } = at()[0];
	const body = '{ "type" : "run.completed",\n "name": "\\u00e9 é" }';
	const minutesAway = (minutes) => new Date(Date.now() + minutes * 60_000);

	for (const headers of [
		{},
		signedHeaders([OTHER_SECRET], body),
		signedHeaders(secrets, JSON.stringify(JSON.parse(body))),
		signedHeaders(secrets, body, minutesAway(-5.5)),
		signedHeaders(secrets, body, minutesAway(5.5)),
		{ ...signedHeaders(secrets, body), 'webhook-id': 'another' },
		{ ...signedHeaders(secrets, body), 'webhook-signature': 'v1,' },
	]) {
		expect(await deliver(body, headers as never)).toBe(401);
	}
	expect(await n8n.editor.executionsOf(id)).toEqual([]);

	expect(
		await deliver(body, signedHeaders([OTHER_SECRET, ...secrets], body, minutesAway(-4.5))),
	).toBe(200);
	const execution = await n8n.editor.finished(await n8n.editor.nthExecution(id, 1));
	expect(execution.output('Trigger')).toEqual([{ type: 'run.completed', name: 'é é' }]);
});

test('where n8n checks at start-up, a sound subscription is left alone and a damaged one repaired', async () => {
	const [sound, changed, forgetful] = [await draft(), await draft(), await draft()];
	for (const { id } of [sound, changed, forgetful]) await n8n.editor.publish(id);
	const before = structuredClone(sound.at());
	Object.assign(changed.at()[0].webhook, { enabled: false, events: ['view.created'] });
	await n8n.loseStaticData(forgetful.id);
	forgetful.at()[0].webhook.name = null;

	await n8n.restart({ N8N_USE_WORKFLOW_PUBLICATION_SERVICE: 'false' });
	await until('the new secret', () => forgetful.at()[0].webhook.name);
	expect(await forgetful.deliver()).toBe(200);
	await until('the repair', () => changed.at()[0].webhook.enabled);

	expect(changed.at()).toMatchObject([
		{ webhook: { events: EVENTS }, secrets: [expect.any(String)] },
	]);
	expect(sound.at()).toEqual(before);
	await n8n.restart({ N8N_USE_WORKFLOW_PUBLICATION_SERVICE: 'true' });
});
