import { readdirSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

import { example } from '../../harness/examples';
import { ROOT, run } from '../../harness/n8n/cache';
import { communityFolder, pack } from '../../harness/n8n/install';
import { TestN8n } from '../../harness/testN8n';

describe.each([
	['the tarball', (folder: string) => pack(folder)],
	['a git URL, as last committed', () => `git+${pathToFileURL(ROOT)}`],
])('installed outside the checkout from %s', (_name, source) => {
	const n8n = new TestN8n();
	const folder = communityFolder(n8n.userFolder);

	beforeAll(async () => {
		const flags = ['--prefix', folder, '--legacy-peer-deps', '--loglevel=error'];
		const install = async (cwd: string) =>
			await run('npm', ['install', ...flags, source(cwd)], { cwd });
		await n8n.start({ install });
	}, 600_000);
	afterAll(async () => await n8n.stop());

	test('it brings nothing else along, and runs Create and Get', async () => {
		expect(readdirSync(path.join(folder, 'node_modules'))).toEqual([
			'.package-lock.json',
			'n8n-nodes-bctrl',
		]);
		const execution = await n8n.run(example('provision-and-read-back'));
		expect(execution.output('Read back')).toEqual(
			expect.arrayContaining(Object.values(n8n.api.state.tools).map(({ tool }) => tool)),
		);
		expect(execution.output('Read back')).toHaveLength(3);
	});

	test('n8n serves its icons, codex and output previews', async () => {
		const ours = async (kind: string) =>
			(await n8n.editor.fetch(`/types/${kind}.json`)).filter(({ name }) => /bctrl/.test(name));
		const [nodes, credentials] = [await ours('nodes'), await ours('credentials')];

		expect(nodes.map(({ displayName }) => displayName).sort()).toEqual([
			'BCTRL Agent Tool',
			'BCTRL Tool',
			'BCTRL Tool Server',
			'BCTRL Tool Trigger',
			'BCTRL Toolkit',
			'BCTRL Trigger',
		]);
		expect(nodes[0].codex.categories).toEqual(['Development']);
		for (const icon of [...nodes, ...credentials].flatMap(({ iconUrl }) => [
			iconUrl.light,
			iconUrl.dark,
		])) {
			expect(await n8n.editor.fetch(`/${icon}`)).toContain('<svg');
		}
		const preview = await n8n.editor.fetch('/schemas/n8n-nodes-bctrl.bctrl/1.0.0/tool/delete.json');
		expect(preview.properties).toHaveProperty('deleted');
	});
});
