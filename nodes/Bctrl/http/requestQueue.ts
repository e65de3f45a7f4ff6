import { sleep } from 'n8n-workflow';

import { Problem } from '../problem';
import { Pacer } from './rateLimiter';
import type { ApiRequest } from './request';

export const MAX_IN_FLIGHT = 64;

/** Decides when a request may go out, and whether it still should. */
export class Gate {
	/** Set once no further request can succeed. */
	closedBy?: Problem;

	// BCTRL may limit writes and not reads.
	private readonly pacers = { read: new Pacer(), write: new Pacer() };

	private free = MAX_IN_FLIGHT;
	private readonly queue: Array<() => void> = [];

	constructor(private readonly stop?: AbortSignal) {}

	get isStopped(): boolean {
		return this.stop?.aborted ?? false;
	}

	/** Waits, unless Stop comes first. */
	async pause(ms: number, request?: ApiRequest): Promise<void> {
		if (ms > 0) await sleep(ms, this.stopOf(request)).catch(() => undefined);
	}

	/** `send` must tell the pacer how the request ended. */
	async pass<T>(request: ApiRequest, send: (pacer: Pacer) => Promise<T>): Promise<T> {
		if (this.free > 0) this.free--;
		else await new Promise<void>((resume) => this.queue.push(resume));
		try {
			return await send(await this.paced(request));
		} finally {
			const next = this.queue.shift();
			if (next) next();
			else this.free++;
		}
	}

	private async paced(request: ApiRequest): Promise<Pacer> {
		const pacer = request.method === 'GET' ? this.pacers.read : this.pacers.write;
		for (;;) {
			if (this.stopOf(request)?.aborted) throw new Problem('The execution was stopped', '');
			if (this.closedBy) throw this.closedBy;
			const delay = pacer.delay(Date.now());
			if (delay === 0) break;
			await this.pause(delay, request);
		}
		pacer.start();
		return pacer;
	}

	private stopOf(request?: ApiRequest): AbortSignal | undefined {
		return request?.onStop === 'send' ? undefined : this.stop;
	}
}
