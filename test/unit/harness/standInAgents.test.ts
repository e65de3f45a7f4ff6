import axios from 'axios';

import { API_KEY, StandIn } from '../../../harness/stand-in';

let api: StandIn;
beforeAll(async () => {
	api = await StandIn.start();
	api.agents.create('helper', api.space(), { model: 'maker/large' });
});
afterAll(async () => await api.close());

async function send(method: string, path: string, data?: object) {
	const headers = { Authorization: `Bearer ${API_KEY}` };
	const url = `${api.url}/v1${path}`;
	return await axios({ method, url, data, headers, proxy: false, validateStatus: null });
}

test.each<Parameters<typeof send>>([
	['POST', '/agents/helper/versions/1/promote', undefined],
	['PATCH', '/agents/helper', { spaceId: 'main' }],
	['PATCH', '/agents/helper', { tools: Array(101).fill('human.request') }],
	['POST', '/tasks?wait=1', { agent: 'helper', input: 'Do it' }],
	['POST', '/tasks', { agentId: 'helper', input: 'Do it' }],
	['POST', '/tasks', { agent: 'helper', input: { city: 'Faro' } }],
	['POST', '/tasks/any/cancel', undefined],
	['POST', '/tasks/any/input', { approved: true }],
	['POST', '/files', { file: 'YWJj' }],
])('the stand-in refuses %s %s, case %#', async (...request) => {
	expect((await send(...request)).status).toBe(400);
});

test('an update only makes a draft, in which what it leaves out is reset', async () => {
	const { data: agent } = await send('PATCH', '/agents/helper', { tools: ['human.request'] });
	expect(agent).toMatchObject({ promotedVersion: 1, latestVersion: 2, version: { tools: [] } });
	const [draft] = (await send('GET', '/agents/helper/versions')).data.data;
	expect(draft).toMatchObject({ tools: ['human.request'], model: 'stand-in/model' });
});

test.each([
	['asks when told to', [], 'awaiting_input'],
	['fails when a tool of its version is gone', ['tool_gone'], 'failed'],
])('an Agent %s', async (name, tools, status) => {
	api.agents.create(name, api.space()).versions[0].tools = tools;
	const { data: task } = await send('POST', '/tasks', { agent: name, input: 'Ask me first' });
	expect((await send('GET', `/tasks/${task.id}?wait=5`)).data.status).toBe(status);
});
