import { rmSync } from 'node:fs';

import { EditorApi } from '../../harness/n8n/api';
import { ROOT } from '../../harness/n8n/cache';
import { scratchFolder } from '../../harness/n8n/install';
import { freePort } from '../../harness/n8n/server';
import { Service } from '../../harness/n8n/service';
import { API_KEY, StandIn } from '../../harness/stand-in';
import { chain, manualTrigger } from '../../harness/workflows';

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true, force: true }));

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
			String(new RegExp(`${label}: +(\\S+)`).exec(log)?.[1]),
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
	const shown = /Using a stand-in.*weather.forecast.*clock.now.*shop.checkout.*euros: .{0,5}7/s;

	await whileStarted(port, {}, async (editor, log) => {
		expect(log).toMatch(shown);
		await editor.addWorkflow(workflow, {});
	});
	await whileStarted(port, {}, async (editor, log) => {
		expect(log).toMatch(shown);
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
