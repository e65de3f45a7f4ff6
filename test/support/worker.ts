import type { Service } from '../../harness/n8n/service';
import { QueueMode, type QueueOptions } from '../../harness/queueMode';
import type { TestN8n } from '../../harness/testN8n';

/** Runs n8n in queue mode around a file's tests. The list holds the workers once they have started. */
export function useWorkers(n8n: TestN8n, options?: QueueOptions): Service[] {
	const queue = new QueueMode(n8n);
	beforeAll(async () => await queue.start(options), 600_000);
	afterAll(async () => await queue.stop());
	return queue.workers;
}
