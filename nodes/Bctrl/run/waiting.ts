import type { Wait } from '../form/waitFields';
import type { Client } from '../http/client';
import type { ApiRequest } from '../http/request';
import { MAX_IN_FLIGHT } from '../http/requestQueue';
import { Problem, type Facts } from '../problem';
import type { Progress } from './retryRecord';

/** How long a write waits for its effect. Short, because Stop can cancel nothing until the reply gives an ID. */
export const FIRST_POLL_SECONDS = 1;

/** Half the API's longest wait, as proxies often cut a silent connection after a minute. */
const POLL_SECONDS = 30;

const SHORTEST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 10_000;

type RequestSettings = Pick<ApiRequest, 'query' | 'deadline' | 'onStop'>;

/** Something that takes a while at BCTRL: a call, a task, or a browser's start or stop. */
export interface Awaitable<T extends { id: string }> {
	noun: string;
	read(id: string, settings: RequestSettings): Promise<T>;
	/** `question` is set while a person's answer is awaited. */
	stateOf(current: T): { status: string; isOver: boolean; question?: string };
	factsOf(id: string): Facts;
	/** What the user can do when the time is up. */
	timeoutHint: string;
}

export interface Activity<T extends { id: string }> extends Awaitable<T> {
	cancel(id: string, settings: RequestSettings): Promise<unknown>;
}

export interface Waiting extends Partial<Wait> {
	timeoutSeconds: number;
	/** How many others may be waiting at the same time. */
	concurrency?: number;
}

export interface Waited<T> {
	current: T;
	/** When the time is up, for reading what belongs to it. */
	deadline: number;
}

/** With more waiting than there may be requests in flight, no poll may keep its slot for long. */
const isCrowded = ({ concurrency = 1 }: Waiting): boolean => concurrency > MAX_IN_FLIGHT;

/**
 * Starts an activity, unless an earlier try did, and waits for it if told to.
 * Until it is over or `leaveRunning` is called, Stop cancels it.
 */
export async function startAndWait<T extends { id: string }>(
	client: Client,
	activity: Activity<T>,
	start: (settings: RequestSettings) => Promise<T>,
	waiting: Waiting | undefined,
	progress: Progress,
): Promise<Waited<T>> {
	const query = { wait: waiting && !isCrowded(waiting) ? FIRST_POLL_SECONDS : 0 };
	const askedAt = Date.now();
	const starting = progress.resultId ? undefined : start({ query, onStop: 'finish' });

	cancelOnStop(client, progress, async () => {
		await starting?.catch(() => undefined);
		// A start that got no answer is sent again, as only its answer gives the ID.
		if (progress.doubt) await start({ query, onStop: 'send' });
		if (progress.resultId) await activity.cancel(progress.resultId, { onStop: 'send' });
	});

	const started = await starting;
	const id = String(progress.resultId);
	// Time spent in the queue or on retries before BCTRL accepted it does not count.
	const since = Math.max(askedAt, Date.now() - query.wait * 1000);
	const waited = waiting
		? await waitFor(client, activity, id, waiting, started, since)
		: { current: started ?? (await activity.read(id, {})), deadline: since };
	if (activity.stateOf(waited.current).isOver) leaveRunning(progress);
	return waited;
}

/** Long-polls until the activity is over, or asks a question that is to be returned. */
export async function waitFor<T extends { id: string }>(
	client: Client,
	activity: Awaitable<T>,
	id: string,
	waiting: Waiting,
	known?: T,
	since = Date.now(),
): Promise<Waited<T>> {
	const deadline = since + waiting.timeoutSeconds * 1000;
	const timedOut = (current?: T): Problem =>
		timeUp(activity, id, waiting, current && activity.stateOf(current));

	for (let current = known, polledAt = 0; ;) {
		if (current) {
			const { isOver, question } = activity.stateOf(current);
			const isAsking = question !== undefined;
			if (isOver || (isAsking && waiting.onQuestion === 'return')) return { current, deadline };
			if (polledAt && Date.now() >= deadline) throw timedOut(current);
			// A poll may return at once while a question is open, and a person takes their time.
			const pauseMs = isAsking ? (Date.now() - since) / 10 : 0;
			const nextPollAt = polledAt + clamp(pauseMs, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
			await client.pause(Math.min(nextPollAt, deadline) - Date.now());
		}
		polledAt = Date.now();
		const secondsLeft = Math.ceil((deadline - polledAt) / 1000);
		const wait = clamp(secondsLeft, 0, isCrowded(waiting) ? 1 : POLL_SECONDS);
		current = await activity.read(id, { query: { wait }, deadline }).catch((error: unknown) => {
			const problem = Problem.from(error);
			if (Date.now() < deadline) throw problem.with('', activity.factsOf(id));
			throw timedOut(current).with(`The last request for its status failed: ${problem.message}`);
		});
	}
}

function timeUp<T extends { id: string }>(
	{ noun, timeoutHint, factsOf }: Awaitable<T>,
	id: string,
	{ timeoutSeconds }: Waiting,
	state?: { status: string; question?: string },
): Problem {
	if (state?.question === undefined) {
		const status = state ? `is still ${state.status}` : 'could not be read';
		const message = `The ${noun} ${id} ${status} after ${timeoutSeconds} s`;
		return new Problem(message, timeoutHint, factsOf(id));
	}
	return new Problem(
		`The ${noun} ${id} got no answer in ${timeoutSeconds} s to its question: ${state.question}`,
		`The question is still open at BCTRL. Raise 'Timeout', or set 'On Question' to return it`,
		factsOf(id),
	);
}

const clamp = (value: number, min: number, max: number): number =>
	Math.min(Math.max(value, min), max);

const stopListeners = new WeakMap<Progress, () => void>();

/** The listener outlasts a failed try, so that Stop also works in the pause of Retry On Fail. */
function cancelOnStop(client: Client, progress: Progress, cancel: () => Promise<void>): void {
	const { stop, logger } = client;
	const listener = (): void =>
		void cancel().catch(({ message }: Error) =>
			logger.warn(`Could not cancel ${progress.resultId ?? 'work'} at BCTRL: ${message}`),
		);
	leaveRunning(progress);
	stop?.addEventListener('abort', listener);
	stopListeners.set(progress, () => stop?.removeEventListener('abort', listener));
}

/** From now on, Stop does not cancel what this job started. */
export function leaveRunning(progress: Progress): void {
	stopListeners.get(progress)?.();
	stopListeners.delete(progress);
	for (const step of Object.values(progress.steps ?? {})) leaveRunning(step);
}

/** The ID of each thing that this job started, or may have, and has not seen the end of. */
export function stillRunning(progress: Progress): string[] {
	const { resultId, doubt, steps = {} } = progress;
	const id = resultId ?? (doubt && 'perhaps a start that got no reply');
	const own = id && stopListeners.has(progress) ? [id] : [];
	return [...own, ...Object.values(steps).flatMap(stillRunning)];
}
