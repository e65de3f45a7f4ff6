import type { Failure } from '../../../nodes/Bctrl/http/failure';
import type { ApiRequest } from '../../../nodes/Bctrl/http/request';
import { AccountState, RequestQueue } from '../../../nodes/Bctrl/http/requestQueue';
import { EDITOR_LIMITS, Retries, RUN_LIMITS } from '../../../nodes/Bctrl/http/retries';
import { Problem } from '../../../nodes/Bctrl/problem';
import { inOrder } from '../../../nodes/Bctrl/run/order';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const request: ApiRequest = { method: 'POST', path: '/' };

/** Sends requests that all fail, on a simulated clock. Without a status, the server stays silent. */
async function outage(
	count: number,
	concurrency: number,
	httpStatus?: number,
	limits = RUN_LIMITS,
) {
	const queue = new RequestQueue(limits.retryMs);
	const account = new AccountState();
	const retries = new Retries(queue, account, limits);
	const problem = new Problem('Down', '', { httpStatus });
	const start = Date.now();
	let [sent, failed, seconds] = [0, 0, 0];

	const send = async () => {
		sent++;
		await new Promise((resolve) => setTimeout(resolve, httpStatus ? 50 : limits.replyMs));
		return { statusCode: httpStatus ?? 0, headers: {}, body: '' };
	};
	const attempt = async (): Promise<Failure> =>
		await queue.send(account, request, send).then(
			() => ({ problem, isTransient: true, outcome: 'unanswered' }),
			(error) => ({ problem: error, isTransient: false, outcome: 'notProcessed' }),
		);
	const work = async () => void (await retries.run(request, attempt).catch(() => failed++));
	void inOrder(Array(count).fill(0), concurrency, work).then(
		() => (seconds = (Date.now() - start) / 1000),
	);
	await jest.runAllTimersAsync();
	return { sent, failed, seconds };
}

describe.each([1, 64])('5,000 items, %d at a time, are given up as a whole', (concurrency) => {
	test.each([
		[503, 60],
		[429, 180],
		[undefined, 180],
	])('when the answer is %s: within %d s', async (status, most) => {
		const { sent, failed, seconds } = await outage(5000, concurrency, status);
		expect(failed).toBe(5000);
		expect(seconds).toBeLessThanOrEqual(most);
		expect(sent).toBeLessThan(2500);
	});
});

test.each([503, 429, undefined])(
	'the editor gives up in seconds when the answer is %s',
	async (status) => {
		const { failed, seconds } = await outage(1, 1, status, EDITOR_LIMITS);
		expect(failed).toBe(1);
		expect(seconds).toBeLessThanOrEqual(10);
	},
);
