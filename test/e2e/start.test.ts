import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';

import { EditorApi } from '../../harness/n8n/api';
import { ROOT } from '../../harness/n8n/cache';
import { scratchFolder } from '../../harness/n8n/install';
import { freePort } from '../../harness/n8n/server';
import { Service, until } from '../../harness/n8n/service';
import { HOOK_URL } from '../../harness/parameters';
import { API_KEY, StandIn } from '../../harness/stand-in';
import type { Json } from '../../harness/stand-in/state';
import { chain, manualTrigger, node } from '../../harness/workflows';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const printedIn = (log: string, label: string) =>
	String(new RegExp(`${label}: +(\\S+)`).exec(log)?.[1]);

/** Runs what `npm start` runs, until Ctrl-C. */
async function whileStarted(
	port: number,
	settings: object,
	use: (editor: EditorApi, log: string) => Promise<void>,
) {
	const env = {
		...process.env,
		BCTRL_API_KEY: '',
		BCTRL_DATA_FOLDER: folder,
		N8N_PORT: String(port),
		...settings,
	};
	const service = new Service(process.execPath, ['--import', 'tsx', 'scripts/start.ts'], {
		cwd: ROOT,
		env,
	});
	try {
		const { log } = await service.logs('Press Ctrl-C');
		const [url, email, password] = ['Editor', 'Email', 'Password'].map((label) =>
			printedIn(log, label),
		);
		await use(await new EditorApi(url).signIn({ email, password }), log);
	} finally {
		await service.stop('SIGINT');
	}
	await expect(new EditorApi(`http://127.0.0.1:${port}`).fetch('/')).rejects.toThrow(
		/ECONNREFUSED/,
	);
}

test('npm start shows the main job on the stand-in, and keeps work across a restart', async () => {
	const port = await freePort();
	const workflow = chain(manualTrigger());
	const shown =
		/Using a stand-in.*weather.forecast.*clock.now.*shop.checkout.*euros: .{0,5}7.*An Agent.*Porto.*report.md.*shipping.quote gave.*Tool Server.*store.delivery_date/s;

	let ownCredential: Json;
	const create = { operation: 'upsert', name: 'made.here', url: HOOK_URL };

	const served = async (editor: EditorApi) =>
		(await editor.request('GET', '/workflows')).find(({ name }) => name.startsWith('Serve'));

	async function givenCredential(editor: EditorApi) {
		const all = await editor.request('GET', '/credentials');
		const { id } = all.find(({ name }) => name === 'BCTRL stand-in');
		return await editor.request('GET', `/credentials/${id}?includeData=true`);
	}

	async function createWith(editor: EditorApi, bctrlApi: Json) {
		const id = await editor.addWorkflow(
			chain(manualTrigger(), node('BCTRL', 'bctrl', create)),
			bctrlApi,
		);
		return (await editor.finished(await editor.start(id, 'Start'))).output('BCTRL')[0].action;
	}

	await whileStarted(port, {}, async (editor, log) => {
		expect(log).toMatch(shown);
		await editor.addWorkflow(workflow, {});
		const { id, name, type, data } = await givenCredential(editor);
		const edited = { name, type, data: { ...data, subaccountId: 'acme' } };
		await editor.request('PATCH', `/credentials/${id}`, edited);
		await editor.unpublish((await served(editor)).id);
		const [baseUrl, apiKey] = ['Base URL', 'API Key'].map((label) => printedIn(log, label));
		ownCredential = await editor.addCredential('My own', 'bctrlApi', { baseUrl, apiKey });
		expect(await createWith(editor, ownCredential)).toBe('created');
		const file = path.join(folder, 'stand-in/stand-in.json');
		await until('the save', () => readFileSync(file, 'utf8').includes('made.here'));
	});
	await whileStarted(port, {}, async (editor, log) => {
		expect(log).toContain('Using a stand-in');
		expect((await givenCredential(editor)).data.subaccountId).toBe('acme');
		expect(await served(editor)).toMatchObject({ active: false });
		expect(await createWith(editor, ownCredential)).toBe('unchanged');
		const names = (await editor.request('GET', '/workflows')).map(({ name }) => name);
		expect(names).toContain(workflow.name);
		expect(new Set(names).size).toBe(names.length);
	});
});

test('with a key of your own it sends nothing unasked, and does not print the key', async () => {
	const api = await StandIn.start();
	await whileStarted(
		await freePort(),
		{ BCTRL_API_KEY: API_KEY, BCTRL_BASE_URL: api.url },
		async (editor, log) => {
			expect(await editor.request('GET', '/credentials')).toMatchObject([{ name: 'BCTRL' }]);
			expect(log).not.toContain(API_KEY);
		},
	).finally(() => api.close());
	expect(api.requests).toEqual([]);
});
