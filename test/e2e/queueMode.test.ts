import { example } from '../../harness/examples';
import { callWithJson, named, webhookForm } from '../../harness/parameters';
import { TestN8n } from '../../harness/testN8n';
import { chain, itemsFromRequest, node, post } from '../../harness/workflows';
import { serve, set, testRepeats, testReplies } from '../support/serving';
import { useWorkers } from '../support/worker';

const n8n = new TestN8n();
const workers = useWorkers(n8n, {
	count: 2,
	// Three jobs each, so that six executions at once need both.
	workerEnv: { N8N_CONCURRENCY_PRODUCTION_LIMIT: '3' },
	standIn: { latencyMs: 50 },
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

test('a run from the editor goes to a worker, also the test of a served tool', async () => {
	const id = await n8n.add(serve('tried.tool', set('Answer')));
	await n8n.editor.start(id, 'Trigger');
	const copy = Object.values(n8n.api.state.tools).find(({ tool }) =>
		tool.name.startsWith('tried.'),
	);

	const run = await n8n.runNode(callWithJson(copy?.tool.name));
	expect(run.output('BCTRL')).toMatchObject([{ result: { from: 'Answer' } }]);
	expect(workers.some(({ log }) => log.includes(`started execution ${run.id} `))).toBe(true);
});

testReplies(n8n);
testRepeats(n8n);
