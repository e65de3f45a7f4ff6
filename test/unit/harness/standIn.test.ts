import axios from 'axios';

import { HOOK_URL, TURN_ID } from '../../../harness/parameters';
import { API_KEY, StandIn } from '../../../harness/stand-in';
import { deliver } from '../../../harness/stand-in/deliver';

const webhook = { type: 'webhook', url: HOOK_URL };
const valid = { name: 'a.b', implementation: webhook, inputSchema: {}, outputSchema: {} };

let api: StandIn;
beforeEach(async () => void (api = await StandIn.start()));
afterEach(async () => await api.close());

async function post(body: object, headers = {}) {
	const config = {
		headers: { Authorization: `Bearer ${API_KEY}`, ...headers },
		validateStatus: null,
	};
	return await axios.post(`${api.url}/v1/tools`, body, { ...config, proxy: false });
}

test.each([
	{ name: 'ab' },
	{ description: null },
	{ outputSchema: undefined },
	{ enabled: true },
	{ modes: ['sync'] },
	{ runtimeTypes: ['spreadsheet'] },
	{ implementation: { ...webhook, authSecret: null } },
	{ implementation: { ...webhook, authSecretName: 'a' } },
	{ implementation: { ...webhook, timeoutMs: '1' } },
	{ implementation: { type: 'workflow', sourceTurnId: TURN_ID } },
])('the stand-in refuses %j', async (change) => {
	expect((await post({ ...valid, ...change })).status).toBe(400);
});

test('the stand-in checks the key, and replays by idempotency key', async () => {
	const headers = { 'Idempotency-Key': 'one' };
	expect((await post(valid, { Authorization: 'Bearer wrong' })).status).toBe(401);
	expect((await post(valid, headers)).data).toEqual((await post(valid, headers)).data);
	expect((await post({ ...valid, name: 'a.c' }, headers)).data.error.code).toBe(
		'idempotency.mismatch',
	);
});

test('the stand-in delivers to loopback only', async () => {
	const post = jest.spyOn(axios, 'post').mockResolvedValue({});
	await expect(deliver(HOOK_URL, '{}')).rejects.toThrow(/loopback/);
	expect(post).not.toHaveBeenCalled();
	post.mockRestore();
});
