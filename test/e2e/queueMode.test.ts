import { example } from '../../harness/examples';
import { startN8n } from '../../harness/n8n/server';
import type { Service } from '../../harness/n8n/service';
import { callWithJson, named, webhookForm } from '../../harness/parameters';
import { TestN8n } from '../../harness/testN8n';
import { chain, itemsFromRequest, node, post } from '../../harness/workflows';
import { startQueueServers } from '../support/queueServers';
import { testRepeats, testReplies } from '../support/serving';

const n8n = new TestN8n();
const workers: Service[] = [];
let servers: Awaited<ReturnType<typeof startQueueServers>>;

beforeAll(async () => {
	servers = await startQueueServers();
	await n8n.start({ env: servers.env, standIn: { latencyMs: 50 } });
	// Three jobs each, so that six executions at once need both.
	const env = { ...servers.env, N8N_CONCURRENCY_PRODUCTION_LIMIT: '3' };
	while (workers.length < 2) {
		workers.push(
			await startN8n({ userFolder: n8n.userFolder, port: n8n.port, role: 'worker', env }),
		);
	}
}, 600_000);

afterAll(async () => {
	await Promise.all(workers.map((worker) => worker.stop()));
	await n8n.stop();
	await servers?.stop();
});

async function publishNode(path: string, parameters) {
	await n8n.publish(chain(...itemsFromRequest(path), node('BCTRL', 'bctrl', parameters)));
	return async (items) => (await post(`${n8n.editor.url}/webhook/${path}`, { items })).data;
}

test('executions on two workers sync overlapping sets of tools, and each tool exists once', async () => {
	const sync = await publishNode(
		'sync',
		webhookForm('upsert', { description: '={{ $json.name }}' }),
	);
	const all = named(300);
	const sets = [0, 20, 40, 60, 80, 100].map((start) => all.slice(start, start + 200));
	const outputs = await Promise.all(sets.map(sync));

	expect(outputs).toMatchObject(sets);
	expect(outputs.flat().filter(({ action }) => action === 'created')).toHaveLength(300);
	expect(all.flatMap(({ name }) => n8n.api.stored(name))).toMatchObject(
		all.map(({ name }) => ({ tool: { name, description: name }, writes: 1 })),
	);
	expect(n8n.api.writes.some(({ status }) => status === 409)).toBe(true);
	expect(workers.map(({ log }) => log.includes('started execution'))).toEqual([true, true]);
});

test('one workflow calls the tool that another serves', async () => {
	await n8n.publish(example('serve-a-workflow'));
	const call = await publishNode('call', callWithJson('shipping.quote'));
	expect(await call([{ city: 'Faro', kilograms: 4 }])).toMatchObject([
		{ result: { city: 'Faro', euros: 10 } },
	]);
});

testReplies(n8n);
testRepeats(n8n);
