import type { Wait } from '../form/waitFields';
import type { Client } from '../http/client';
import type { ApiRequest } from '../http/request';
import { MAX_IN_FLIGHT } from '../http/requestQueue';
import { Problem, type Facts } from '../problem';

/** Half the API's longest wait, as proxies often cut a silent connection after a minute. */
const POLL_SECONDS = 30;

const SHORTEST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 10_000;

export type Poll = Pick<ApiRequest, 'query' | 'deadline'>;

/** Something that takes a while at BCTRL: a call, a task, or a browser's start or stop. */
export interface Awaitable<T extends { id: string }> {
	noun: string;
	read(client: Client, id: string, poll?: Poll): Promise<T>;
	/** `question` is set while a person's answer is awaited. */
	stateOf(current: T): { status: string; isOver: boolean; question?: string };
	factsOf(id: string): Facts;
	/** What the user can do when the time is up. */
	timeoutHint: string;
}

export interface Waited<T> {
	current: T;
	/** When the time is up, for reading what belongs to it. */
	deadline: number;
}

/** With more waiting than there may be requests in flight, no poll may keep its slot for long. */
const isCrowded = ({ concurrency = 1 }: Wait): boolean => concurrency > MAX_IN_FLIGHT;

/** How long a write waits for its effect. Short, because Stop can end nothing until the reply gives an ID. */
export const firstPoll = (wait: Wait | undefined): { wait: number } => ({
	wait: wait && !isCrowded(wait) ? 1 : 0,
});

/** Long-polls until it is over, or asks a question that is to be returned. Without `wait`, gives it as it is. */
export async function waitFor<T extends { id: string }>(
	client: Client,
	awaited: Awaitable<T>,
	id: string,
	wait: Wait | undefined,
	known?: T,
	since = Date.now(),
): Promise<Waited<T>> {
	if (!wait) return { current: known ?? (await awaited.read(client, id)), deadline: since };
	const deadline = since + wait.timeoutSeconds * 1000;
	const timedOut = (current?: T): Problem =>
		timeUp(awaited, id, wait, current && awaited.stateOf(current));

	for (let current = known, polledAt = 0; ;) {
		if (current) {
			const { isOver, question } = awaited.stateOf(current);
			const isAsking = question !== undefined;
			if (isOver || (isAsking && wait.onQuestion === 'return')) return { current, deadline };
			if (polledAt && Date.now() >= deadline) throw timedOut(current);
			// A poll may return at once while a question is open, and a person takes their time.
			const pauseMs = isAsking ? (Date.now() - since) / 10 : 0;
			const nextPollAt = polledAt + clamp(pauseMs, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
			await client.pause(Math.min(nextPollAt, deadline) - Date.now());
		}
		polledAt = Date.now();
		const secondsLeft = Math.ceil((deadline - polledAt) / 1000);
		const query = { wait: clamp(secondsLeft, 0, isCrowded(wait) ? 1 : POLL_SECONDS) };
		current = await awaited.read(client, id, { query, deadline }).catch((error: unknown) => {
			const problem = Problem.from(error);
			if (Date.now() < deadline) throw problem.with('', awaited.factsOf(id));
			throw timedOut(current).with(`The last request for its status failed: ${problem.message}`);
		});
	}
}

function timeUp<T extends { id: string }>(
	{ noun, timeoutHint, factsOf }: Awaitable<T>,
	id: string,
	{ timeoutSeconds }: Wait,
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
