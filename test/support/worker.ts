import { startN8n } from '../../harness/n8n/server';
import type { Service } from '../../harness/n8n/service';
import type { StandIn } from '../../harness/stand-in';
import type { TestN8n } from '../../harness/testN8n';
import { startQueueServers } from './queueServers';

interface Options {
	count?: number;
	workerEnv?: NodeJS.ProcessEnv;
	standIn?: Parameters<typeof StandIn.start>[0];
}

/** Runs n8n in queue mode around a file's tests. The list holds the workers once they have started. */
export function useWorkers(
	n8n: TestN8n,
	{ count = 1, workerEnv, standIn }: Options = {},
): Service[] {
	const workers: Service[] = [];
	let servers: Awaited<ReturnType<typeof startQueueServers>>;

	beforeAll(async () => {
		servers = await startQueueServers();
		await n8n.start({ env: servers.env, standIn });
		const { userFolder, port } = n8n;
		const env = { ...servers.env, ...workerEnv };
		while (workers.length < count) {
			workers.push(await startN8n({ userFolder, port, role: 'worker', env }));
		}
	}, 600_000);

	afterAll(async () => {
		await Promise.all(workers.map((worker) => worker.stop()));
		await n8n.stop();
		await servers?.stop();
	});

	return workers;
}
