import { TestN8n } from '../../harness/testN8n';
import { codeTool, serving } from '../../harness/toolServer';
import { builtIn } from '../../harness/workflows';
import { Served } from '../support/servedTools';
import { useWorkers } from '../support/worker';

const n8n = new TestN8n();
const workers = useWorkers(n8n, { count: 2, workerEnv: { N8N_CONCURRENCY_PRODUCTION_LIMIT: '3' } });

test('two workers provision and serve Postgres and Code', async () => {
	const postgres = await n8n.editor.addCredential('Postgres', 'postgres', {
		...{ host: '127.0.0.1', port: Number(n8n.env?.DB_POSTGRESDB_PORT) },
		...{ user: 'n8n', password: 'unused', database: 'postgres' },
	});
	const divide = builtIn('Divide', 'postgresTool', 2.6, {
		operation: 'executeQuery',
		query: 'select 60 / $1::int as share from pg_sleep(0.2)',
		options: { queryReplacement: "={{ [$fromAI('by', 'The divisor', 'number')] }}" },
	});
	const tools = [
		{ ...divide, credentials: { postgres } },
		codeTool('Throw', 'throw new Error("No")'),
	];
	const served = new Served(n8n);
	expect((await served.publish(serving('db', tools))).status).toBe('success');

	const divisors = [1, 2, 3, 4, 5, 6, 10, 12, 15, 20];
	expect(
		await Promise.all(divisors.map(async (by) => await served.call('db.divide', { by }))),
	).toEqual(divisors.map((by) => [200, { share: 60 / by }]));
	expect(workers.map(({ log }) => log.includes('started execution'))).toEqual([true, true]);

	await served.nextRun('webhook');
	for (const name of ['db.divide', 'db.throw']) {
		expect((await served.call(name, { by: 0 }))[0]).toBe(422);
		expect((await served.nextRun('webhook')).status).toBe('error');
	}
}, 240_000);
