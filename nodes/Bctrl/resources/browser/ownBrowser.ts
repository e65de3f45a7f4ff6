import { perClient, type Client } from '../../http/client';
import type { ApiRequest } from '../../http/request';
import { newWriteRecord } from '../../http/writeRecord';
import { hasStatus } from '../../problem';
import { cleanUpsOf, type RunContext } from '../../run/execution';
import { oneAtATime } from '../../run/order';
import { FIRST_POLL_SECONDS, waitFor, type Waiting } from '../../run/waiting';
import { isBrowser, isReady, type Browser } from './routes';
import { assertReady, startUp } from './startUp';

/** How one kind of browser is started and ended. */
export interface Lifecycle {
	start: ApiRequest;
	/** The browser's last run before the start. */
	oldRunId?: string;
	/** @param runId The run that the start led to, once that is known. */
	end(client: Client, id: string, runId?: string): Promise<void>;
}

const cleanUpClient = perClient((client) => client.withoutStop());

/**
 * A browser that this execution starts, and ends at the latest when it ends itself.
 * It is never saved: a retry of the execution finds the browser gone, and starts another.
 */
export class OwnBrowser {
	private record = newWriteRecord();
	private runId?: string;
	private readonly inTurn = oneAtATime();
	private readonly cleanUps: Set<() => Promise<void>>;
	private readonly cleanUpClient: Client;

	constructor(
		context: RunContext,
		client: Client,
		private readonly lifecycle: Lifecycle,
	) {
		this.cleanUps = cleanUpsOf(context);
		this.cleanUpClient = cleanUpClient(client);
	}

	/** Set from when BCTRL accepts the start until the browser is ended. */
	get id(): string | undefined {
		return this.record.resultId;
	}

	get mayBeStarted(): boolean {
		return Boolean(this.id ?? this.record.doubt);
	}

	/** Gives the browser once it is ready. After a failure, calling it again starts no second one. */
	async start(client: Client, waiting: Waiting): Promise<Browser> {
		const { start, oldRunId } = this.lifecycle;
		this.cleanUps.add(this.end);
		const accepted = await this.inTurn(async () =>
			this.id ? undefined : await this.send(client).catch(explainQuota),
		);
		const id = accepted?.id ?? String(this.id);
		const activity = startUp(client, start.space, oldRunId);
		const { current } = await waitFor(client, activity, id, waiting, accepted);
		this.runId = current.currentRun?.id;
		if (!isReady(current)) await this.end();
		assertReady(current);
		return current;
	}

	/** Lets it outlast the execution. */
	keep(): void {
		this.cleanUps.delete(this.end);
	}

	/** Never throws. If it fails before the execution ends, it is tried again then. */
	readonly end = async (): Promise<void> =>
		await this.inTurn(async () => await this.endNow()).catch(({ message }: Error) => {
			const name = this.id ?? 'whose start got no reply';
			this.cleanUpClient.logger.warn(
				`Could not stop the BCTRL browser ${name}, so it runs until its timeout: ${message}`,
			);
		});

	private async endNow(): Promise<void> {
		const { record, cleanUpClient: client } = this;
		// A start that got no answer is sent again, as only its answer gives the ID.
		if (record.doubt) {
			await this.send(client).catch((error: unknown) => {
				if (record.doubt) throw error;
			});
		}
		if (record.resultId) await this.lifecycle.end(client, record.resultId, this.runId);
		this.record = newWriteRecord();
		this.runId = undefined;
	}

	private async send(client: Client): Promise<Browser> {
		const request: ApiRequest = {
			...this.lifecycle.start,
			query: { wait: FIRST_POLL_SECONDS },
			onStop: 'finish',
		};
		return await client.write(request, isBrowser, this.record);
	}
}

function explainQuota(error: unknown): never {
	if (!hasStatus(error, 402) || !error.facts.code?.includes('quota')) throw error;
	throw error.with(
		'Browser > Get Many shows which browsers are running. Stop some, or use fewer at once',
	);
}
