import { startN8n } from '../../harness/n8n/server';
import type { Service } from '../../harness/n8n/service';
import type { TestN8n } from '../../harness/testN8n';
import { startQueueServers } from './queueServers';

/** Runs n8n in queue mode with one worker around a file's tests. The result gives the worker's log. */
export function useWorker(n8n: TestN8n): () => string {
	let servers: Awaited<ReturnType<typeof startQueueServers>>;
	let worker: Service;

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

	return () => worker.log;
}
