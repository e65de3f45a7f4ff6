import { ROOT } from '../../harness/n8n/cache';
import { freePort } from '../../harness/n8n/server';
import { Service } from '../../harness/n8n/service';
import { API_KEY, StandIn } from '../../harness/stand-in';
import type { Json } from '../../harness/stand-in/state';
import { assumptions } from '../../scripts/live/check';
import { checks } from '../../scripts/live/checks';

/** Runs what `npm run test:live` runs. */
async function liveCheck(settings: object, ...args: string[]) {
	const env = { ...process.env, BCTRL_API_KEY: '', WEBHOOK_URL: '', ...settings };
	const command = ['--import', 'tsx', 'scripts/live/index.ts', ...args];
	const service = new Service(process.execPath, command, { cwd: ROOT, env });
	const exitCode = await service.exited;
	const named = (verdict: string) =>
		[...service.log.matchAll(new RegExp(`^${verdict} +([\\w-]+):`, 'gm'))].map(([, name]) => name);
	return { exitCode, log: service.log, named };
}

let api: StandIn;
beforeEach(async () => void (api = await StandIn.start()));
afterEach(async () => await api.close());

const withKey = () => ({ BCTRL_API_KEY: API_KEY, BCTRL_BASE_URL: api.url });

test('each check has its row in the docs, and each row that names a check has one', () => {
	const documented = new Set(assumptions().flatMap(({ check }) => check ?? []));
	expect([...documented].sort()).toEqual(checks.map(({ name }) => name).sort());
});

test('all holds on a sound server, nothing is left, and what was sent is shown without secrets', async () => {
	const bystander = api.seed('crm.lookup');
	const port = await freePort();
	const settings = {
		...withKey(),
		N8N_PORT: String(port),
		WEBHOOK_URL: `http://127.0.0.1:${port}`,
	};
	const { exitCode, log, named } = await liveCheck(settings, '--spend');

	expect(log).toMatch(/ 0 do not, 0 could not be told, 0 skipped/);
	expect([exitCode, named('skipped')]).toEqual([0, []]);
	expect(new Set(named('holds')).size).toBe(checks.length);
	const { tools, webhooks, agents, files, calls } = api.state;
	expect([Object.keys(tools), webhooks, agents, files]).toEqual([[bystander.id], {}, {}, {}]);
	expect(api.browsers.created.filter(({ isDeleted }) => !isDeleted)).toEqual([]);
	expect(Object.values(calls).filter(({ call }) => !call.finishedAt)).toEqual([]);
	expect(log).toMatch(/"token": "\[hidden.*"city": "Évora"/s);
	expect(log).toMatch(/"webhook-signature": "\[hidden/);
	expect(log).not.toMatch(/bctrl_marker|whsec_|[0-9a-f]{64}|"v1,|grants-access/);
}, 400_000);

test('a server that breaks an assumption is reported, and nothing is spent without the flag', async () => {
	// This one lets a stale revision overwrite a tool.
	const update = api.tools.update.bind(api.tools);
	api.tools.update = (stored, body: Json) =>
		update(stored, { ...body, currentRevisionId: stored.tool.currentRevisionId });
	const paid = checks.filter(({ costsMoney }) => costsMoney).map(({ name }) => name);
	const { exitCode, named } = await liveCheck(withKey(), 'conflicts', 'url-kept', ...paid);

	expect([exitCode, named('DOES NOT HOLD'), named('holds')]).toEqual([
		1,
		['conflicts'],
		['url-kept'],
	]);
	expect(new Set(named('skipped'))).toEqual(new Set(paid));
	expect([api.state.calls, api.state.tasks, api.state.tools, api.browsers.created]).toEqual([
		{},
		{},
		{},
		[],
	]);
});

test('a key that may not approve is reported, and not skipped', async () => {
	api.agents.keyMayApprove = false;
	const { exitCode, named } = await liveCheck(withKey(), 'approval');
	expect([exitCode, named('DOES NOT HOLD')]).toEqual([1, ['approval']]);
});

test("a task's result that does not fit is reported, and its file is still removed", async () => {
	const create = api.agents.create.bind(api.agents);
	api.agents.create = (name, ...rest) => {
		api.tasks.behaviours.set(name, ({ attach }) => {
			attach('hello.txt', Buffer.from('hello'));
			return { done: 'yes' };
		});
		return create(name, ...rest);
	};
	const { exitCode, named } = await liveCheck(withKey(), '--spend', 'task-result');

	expect([exitCode, [...new Set(named('DOES NOT HOLD'))]]).toEqual([1, ['task-result']]);
	expect(api.state.files).toEqual({});
});

test('without a key it checks its own stand-in, and no other address', async () => {
	const { exitCode, log, named } = await liveCheck({ BCTRL_BASE_URL: api.url }, 'served-call');
	expect(log).toContain('this checks the stand-in');
	expect([exitCode, named('holds'), api.requests]).toEqual([0, ['served-call', 'served-call'], []]);
});
