import { startN8n } from '../../harness/n8n/server';
import type { Service } from '../../harness/n8n/service';
import { TestN8n } from '../../harness/testN8n';
import { testFileRoundTrip } from '../support/fileRoundTrip';
import { startQueueServers } from '../support/queueServers';

const n8n = new TestN8n();
let worker: Service;
let servers: Awaited<ReturnType<typeof startQueueServers>>;

beforeAll(async () => {
	servers = await startQueueServers();
	const { env } = servers;
	await n8n.start({ env });
	worker = await startN8n({ userFolder: n8n.userFolder, port: n8n.port, role: 'worker', env });
}, 600_000);

afterAll(async () => {
	await worker?.stop();
	await n8n.stop();
	await servers?.stop();
});

testFileRoundTrip(n8n, 'database');
