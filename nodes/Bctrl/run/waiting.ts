import type { Wait } from '../form/waitFields';
import type { Client } from '../http/client';
import type { ApiRequest } from '../http/request';
import { Problem } from '../problem';
import type { Address } from './reference';

/** Half the API's longest wait, as proxies often cut a silent connection after a minute. */
const POLL_SECONDS = 30;

const SHORTEST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 10_000;

export type Poll = Pick<ApiRequest, 'query' | 'deadline'>;

/** Something that takes a while at BCTRL: a call, a task, or a browser's start or stop. */
export interface Awaitable<T> {
	noun: string;
	/** Its key in the node's output. */
	key: 'call' | 'task' | 'browser';
	read(client: Client, address: Address, poll?: Poll): Promise<T>;
	/** `question` is set while a person's answer is awaited. */
	stateOf(current: T): { status: string; isOver: boolean; question?: string };
	/** What the user can do when the time is up. */
	timeoutHint: string;
}

/** How long a write waits for its effect. Short, because Stop can end nothing until the reply gives an ID. */
export const firstPoll = (wait: Wait | undefined): { wait: number } => ({ wait: wait ? 1 : 0 });

/** Long-polls until it is over, or asks a question that is to be returned. Without `wait`, gives it as it is. */
export async function waitFor<T>(
	client: Client,
	awaited: Awaitable<T>,
	address: Address,
	wait: Wait | undefined,
	known?: T,
	since = Date.now(),
): Promise<T> {
	if (!wait) return known ?? (await awaited.read(client, address));
	const deadline = since + wait.timeoutSeconds * 1000;
	const facts = { [`${awaited.key}Id`]: address.ref };

	const timedOut = (current?: T): Problem => {
		const { status, question } = current ? awaited.stateOf(current) : {};
		const [subject, time] = [`The ${awaited.noun} ${address.ref}`, `${wait.timeoutSeconds} s`];
		if (question === undefined) {
			const state = status ? `is still ${status}` : 'could not be read';
			return new Problem(`${subject} ${state} after ${time}`, awaited.timeoutHint, facts);
		}
		return new Problem(
			`${subject} got no answer in ${time} to its question: ${question}`,
			`The question is still open at BCTRL. Raise 'Timeout', or set 'On Question' to return it`,
			facts,
		);
	};
	for (let current = known, polledAt = 0; ;) {
		if (current) {
			const { isOver, question } = awaited.stateOf(current);
			const isAsking = question !== undefined;
			if (isOver || (isAsking && wait.onQuestion === 'return')) return current;
			if (polledAt && Date.now() >= deadline) throw timedOut(current);
			// A poll may return at once while a question is open, and a person takes their time.
			const pauseMs = isAsking ? (Date.now() - since) / 10 : 0;
			const nextPollAt = polledAt + clamp(pauseMs, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
			await client.pause(Math.min(nextPollAt, deadline) - Date.now());
		}
		polledAt = Date.now();
		const secondsLeft = Math.ceil((deadline - polledAt) / 1000);
		const query = { wait: clamp(secondsLeft, 0, POLL_SECONDS) };
		current = await awaited.read(client, address, { query, deadline }).catch((error: unknown) => {
			const problem = Problem.from(error);
			if (Date.now() < deadline) throw problem.with('', facts);
			throw timedOut(current).with(`The last request for its status failed: ${problem.message}`);
		});
	}
}

const clamp = (value: number, min: number, max: number): number =>
	Math.min(Math.max(value, min), max);
