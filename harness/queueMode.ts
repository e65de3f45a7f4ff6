import { startQueueServers } from './n8n/queueServers';
import { startN8n } from './n8n/server';
import type { Service } from './n8n/service';
import type { StandIn } from './stand-in';
import type { TestN8n } from './testN8n';

export interface QueueOptions {
	count?: number;
	workerEnv?: NodeJS.ProcessEnv;
	standIn?: Parameters<typeof StandIn.start>[0];
}

/** An n8n with its workers, Redis and PostgreSQL. */
export class QueueMode {
	readonly workers: Service[] = [];
	private servers?: Awaited<ReturnType<typeof startQueueServers>>;

	constructor(readonly n8n: TestN8n) {}

	async start({ count = 1, workerEnv, standIn }: QueueOptions = {}): Promise<void> {
		this.servers = await startQueueServers();
		await this.n8n.start({ env: this.servers.env, standIn });
		const { userFolder, port } = this.n8n;
		const env = { ...this.servers.env, ...workerEnv };
		while (this.workers.length < count) {
			this.workers.push(await startN8n({ userFolder, port, role: 'worker', env }));
		}
	}

	async stop(): Promise<void> {
		await Promise.all(this.workers.map((worker) => worker.stop()));
		await this.n8n.stop();
		await this.servers?.stop();
	}
}
