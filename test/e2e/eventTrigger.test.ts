import { until } from '../../harness/n8n/service';
import { signedHeaders } from '../../harness/stand-in/webhooks';
import { TestN8n } from '../../harness/testN8n';
import { chain, node, post } from '../../harness/workflows';

const n8n = new TestN8n();
beforeAll(async () => void (await n8n.start()));
afterAll(async () => await n8n.stop());

const EVENTS = ['run.completed', 'not.listed', 'typed.in'];
const OTHER_SECRET = `whsec_${Buffer.from('another secret').toString('base64')}`;

async function draft() {
	const trigger = node('Trigger', 'bctrlTrigger', {
		events: EVENTS.slice(0, 2),
		otherEvents: ' typed.in, ',
	});
	const url = `${n8n.editor.url}/webhook/${trigger.webhookId}/webhook`;
	const at = (address = url) =>
		Object.values(n8n.api.state.webhooks).filter(({ webhook }) => webhook.url === address);
	const deliver = async (body = '{"a":1}', headers = signedHeaders(at()[0].secrets, body)) =>
		(await post(url, Buffer.from(body), { 'Content-Type': 'application/json', ...headers })).status;
	return { id: await n8n.add(chain(trigger)), url, at, deliver };
}

test('one subscription lives from publishing to unpublishing, and a test has its own', async () => {
	const { id, url, at } = await draft();
	const bystander = n8n.api.events.create({ url: `${url}/other`, events: ['view.created'] });
	await n8n.editor.publish(id);
	expect(at()).toMatchObject([{ webhook: { events: EVENTS } }]);

	const testUrl = url.replace('/webhook/', '/webhook-test/');
	await n8n.editor.start(id, 'Trigger');
	await n8n.editor.start(id, 'Trigger');
	expect(await n8n.api.events.emit('run.completed', { runId: 'r' })).toEqual([200, 200]);
	await until('the end of the test', () => at(testUrl).length === 0);

	await n8n.editor.editWorkflow(
		id,
		({ nodes }) => (nodes[0].parameters = { events: ['run.failed'] }),
	);
	await n8n.editor.publish(id);
	expect(at()).toMatchObject([{ webhook: { events: ['run.failed'] } }]);

	await n8n.editor.unpublish(id);
	expect(Object.keys(n8n.api.state.webhooks)).toEqual([bystander.id]);
});

test('publishing repairs what it finds: doubles, changed, disabled, and with a lost secret', async () => {
	const { id, url, at, deliver } = await draft();
	for (const events of [['view.created'], EVENTS])
		n8n.api.events.create({ url, events, enabled: false });
	await n8n.editor.publish(id);

	expect(at()).toMatchObject([{ webhook: { events: EVENTS, enabled: true } }]);
	expect(await deliver()).toBe(200);
});

test('an outage is not read as "absent"', async () => {
	const { id, url, at } = await draft();
	n8n.api.events.create({ url, events: EVENTS });
	n8n.api.requests = [];
	n8n.api.intercept = () => ({
		status: 503,
		message: 'Down for now',
		headers: { 'Retry-After': '600' },
	});
	await expect(n8n.editor.publish(id)).rejects.toThrow(/Down for now/);
	n8n.api.intercept = () => {};

	expect(n8n.api.writes).toEqual([]);
	expect(at()).toHaveLength(1);
});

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
	expect(await forgetful.deliver()).toBe(401);

	await n8n.restart({ N8N_USE_WORKFLOW_PUBLICATION_SERVICE: 'false' });
	await until('the new secret', async () => (await forgetful.deliver()) === 200);
	await until('the repair', () => changed.at()[0].webhook.enabled);

	expect(changed.at()).toMatchObject([
		{ webhook: { events: EVENTS }, secrets: [expect.any(String)] },
	]);
	expect(sound.at()).toEqual(before);
});
