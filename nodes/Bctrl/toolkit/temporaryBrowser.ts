import type { Wait } from '../form/waitFields';
import type { Client } from '../http/client';
import { remembered } from '../memo';
import { Problem } from '../problem';
import { temporary } from '../resources/browser/lifecycles';
import { endBrowser, startBrowser } from '../resources/browser/startUp';
import type { CallOutcome } from '../resources/toolCall/output';
import { lifetimeSeconds } from '../resources/toolCall/page';
import { isBrowserGone } from '../resources/toolCall/refusals';
import { isInExecution, perExecution } from '../run/execution';
import { oneAtATime } from '../run/order';
import { Progress } from '../run/progress';
import type { Connected } from '../run/started';

/** Enough for a long conversation. It counts only if n8n never gets to delete the browser. */
const SHORTEST_LIFETIME_SECONDS = 1800;

/** The browser that a toolkit's first call starts. */
class TemporaryBrowser {
	private readonly inTurn = oneAtATime();
	private readonly progress = new Progress();
	private id?: string;

	async started(owner: Connected, space: string | undefined, wait: Wait): Promise<string> {
		const timeoutSeconds = Math.max(lifetimeSeconds(wait), SHORTEST_LIFETIME_SECONDS);
		return await this.inTurn(async () => {
			const lifecycle = temporary(space, { timeoutSeconds });
			const how = { ends: 'withExecution', wait } as const;
			return (this.id ??= (await startBrowser(owner, lifecycle, how, this.progress)).id);
		});
	}

	/** @param id Another call may have replaced that one already. */
	async end(client: Client, id = this.id): Promise<void> {
		await this.inTurn(async () => {
			if (id !== this.id) return;
			this.id = undefined;
			await endBrowser(client, this.progress);
		});
	}
}

const browsers = perExecution(() => new Map<string, TemporaryBrowser>());

/** Makes a call in the browser that an execution's toolkits share in one Space. */
export async function inTemporaryBrowser(
	owner: Connected,
	{ space, wait }: { space?: string; wait: Wait },
	progress: Progress<{ hasLostBrowser: boolean }>,
	invoke: (browserId: string) => Promise<CallOutcome>,
): Promise<CallOutcome> {
	const { context, client } = owner;
	const make = (): TemporaryBrowser => new TemporaryBrowser();
	if (!isInExecution(context)) {
		// No end of an execution will come, at which to delete it.
		const own = make();
		return await own
			.started(owner, space, wait)
			.then(invoke)
			.finally(async () => await own.end(client));
	}
	// Retry On Fail must not go on in a new browser before the model knows.
	if (progress.notes.hasLostBrowser) throw browserEnded();
	const browser = remembered(browsers(context), `${client.account}/${space}`, make);
	const id = await browser.started(owner, space, wait);
	return await invoke(id).catch(async (error: unknown) => {
		if (!isBrowserGone(error)) throw error;
		await browser.end(client, id);
		progress.notes = { hasLostBrowser: true };
		throw browserEnded();
	});
}

const browserEnded = (): Problem =>
	new Problem(
		'The temporary browser has ended, and its pages are gone',
		'The next call gets a new one. Open the page again first',
	);
