import { signedHeaders } from '../../../harness/stand-in/webhooks';
import { chain, node, post } from '../../../harness/workflows';
import { TriggerHost } from '../../support/triggerHost';

const EVENT = 'task.awaiting_input';
const OTHER_SECRET = `whsec_${Buffer.from('another secret').toString('base64')}`;

async function draft(parameters = {}) {
	const host = await TriggerHost.start(
		chain(node('Start', 'bctrlTrigger', { events: [EVENT], ...parameters })),
	);
	const { api } = host;
	const at = () => api.events.at(host.url);
	const deliver = async (
		secrets = at()[0].secrets,
		body = '{}',
		headers = signedHeaders(secrets, body),
	) => (await post(host.url, Buffer.from(body), headers)).status;
	const items = () => host.runs.flatMap(({ runData }) => runData.Start[0].data.main[0]);
	return { host, api, at, deliver, items };
}

test('the subscription and its secret outlast a republish, a rename and unpublishing', async () => {
	const { host, api, at, deliver } = await draft();
	await host.publish();
	const [{ webhook, secrets }] = structuredClone(at());
	await host.unpublish();
	expect(at()).toMatchObject([{ webhook: { enabled: false } }]);

	await host.publish({ otherEvents: ` run.failed,${EVENT}, ` }, 'Renamed');
	expect(at()).toEqual([{ webhook: { ...webhook, events: [EVENT, 'run.failed'] }, secrets }]);
	api.requests = [];
	await host.register();
	expect(api.writes).toEqual([]);
	expect(await deliver()).toBe(200);
});

test('lost static data is made up for by one lookup, however many deliveries are forged', async () => {
	const { host, api, at, deliver } = await draft();
	await host.publish();
	host.staticData = {};
	host.restart();
	api.requests = [];

	const forged = await Promise.all(Array.from({ length: 30 }, () => deliver([OTHER_SECRET])));
	expect(new Set(forged)).toEqual(new Set([401]));
	expect(await deliver()).toBe(200);
	expect(api.requests).toMatchObject([{ method: 'GET', path: '/v1/webhooks' }]);

	const key = Buffer.from(at()[0].secrets[0].slice('whsec_'.length), 'base64');
	expect(Buffer.from(at()[0].webhook.name.slice('n8n '.length), 'base64url').includes(key)).toBe(
		false,
	);
});

test('Secret Version replaces the secret, and the old one stays dead', async () => {
	const { host, at, deliver } = await draft();
	await host.publish();
	const [older, old] = [host.staticData, at()[0].secrets];

	for (const secretVersion of [2, 1]) {
		await host.publish({ options: { secretVersion } });
		host.staticData = older;
		host.restart();
		expect([await deliver(old), await deliver()]).toEqual([401, 200]);
	}
});

test.each([
	['a name that was edited in BCTRL', 32, 'Ours'],
	['a secret too long for a name', 64, null],
])('with %s, the static data serves', async (_case, secretBytes, name) => {
	const { host, api, at, deliver } = await draft();
	api.events.secretBytes = secretBytes;
	await host.publish();
	at()[0].webhook.name = name;
	host.restart();
	expect(await deliver()).toBe(200);

	await host.publish();
	expect(at()[0].secrets).toHaveLength(1);
});

test('publishing repairs what it finds: doubles, changed, disabled, and with an unknown secret', async () => {
	const { host, api, at, deliver } = await draft();
	for (const events of [['view.created'], [EVENT]])
		api.events.create({ url: host.url, events, enabled: false });
	await host.publish();

	expect(at()).toMatchObject([{ webhook: { events: [EVENT], enabled: true } }]);
	expect(await deliver()).toBe(200);
});

test.each([
	[{ events: [] }, /'Events' is empty/],
	[{ otherEvents: 'task.*' }, /events/],
])('%j is not published', async (parameters, message) => {
	const { host, at } = await draft(parameters);
	await expect(host.publish()).rejects.toThrow(message);
	expect(at()).toEqual([]);
});

test('an outage is not read as "absent"', async () => {
	const { host, api } = await draft();
	api.intercept = () => ({
		status: 503,
		message: 'Down for now',
		headers: { 'Retry-After': '600' },
	});
	await expect(host.publish()).rejects.toThrow(/Down for now/);
	expect(api.writes).toEqual([]);
});

test('an event starts the workflow once, also across a restart, and writes no static data', async () => {
	const { host, api, items } = await draft();
	await host.publish();
	const emit = async (id: string) => (await api.events.emit(EVENT, {}, id))[0];

	expect(await Promise.all(['a', 'a', 'a', 'b', 'a'].map(emit))).toEqual(Array(5).fill(200));
	expect(host.runs).toHaveLength(2);
	host.restart();
	expect([await emit('a'), await emit('c')]).toEqual([200, 200]);

	expect(
		items()
			.map(({ json }) => json.id)
			.sort(),
	).toEqual(['a', 'b', 'c']);
	expect(Object.keys(items()[0])).toEqual(['json', 'pairedItem']);
	expect(host.runs.some(({ changedStaticData }) => changedStaticData)).toBe(false);
});

test('a delivery that n8n could not start is not taken for a repeat', async () => {
	const { host, api, items } = await draft();
	await host.publish();
	host.beforeRun = () => {
		host.beforeRun = () => {};
		throw new Error('The database is away');
	};
	expect(await api.events.emit(EVENT, {}, 'a')).toEqual([500]);
	expect(await api.events.emit(EVENT, {}, 'a')).toEqual([200]);
	expect(items()).toHaveLength(1);
});

test('Allow Repeats lets each delivery through', async () => {
	const { host, api, items } = await draft({ options: { allowRepeats: true } });
	await host.publish();
	for (const id of ['a', 'a']) await api.events.emit(EVENT, {}, id);
	expect(items()).toHaveLength(2);
});

test('a long number in an event arrives as its digits', async () => {
	const { host, at, deliver, items } = await draft();
	await host.publish();
	await deliver(at()[0].secrets, '{"seq":1234567890123456789}');
	expect(items()[0].json).toEqual({ seq: '1234567890123456789' });
});
