// Type-checks the source and loads the packed nodes against the newest n8n-workflow.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { installLocked, ROOT, run } from '../harness/n8n/cache';
import { scratchFolder, unpack } from '../harness/n8n/install';

const LOAD = `
	const { nodes, credentials } = require('./package.json').n8n;
	for (const file of [...nodes, ...credentials]) {
		const made = new (Object.values(require('./' + file))[0])();
		console.log('Loaded', (made.description ?? made).displayName);
	}`;

async function main(): Promise<void> {
	const notice = 'Fetching the newest n8n-workflow';
	const modules = await installLocked('newest-workflow', { notice });
	const cwd = scratchFolder();
	unpack(cwd);

	const config = path.join(cwd, 'tsconfig.json');
	const compilerOptions = {
		paths: { 'n8n-workflow': [path.join(modules, 'n8n-workflow/dist/cjs/index.d.ts')] },
		typeRoots: [path.join(ROOT, 'node_modules/@types')],
	};
	writeFileSync(
		config,
		JSON.stringify({ extends: path.join(ROOT, 'tsconfig.json'), compilerOptions }),
	);
	await run('npx', ['tsc', '--noEmit', '--project', config], { cwd: ROOT });
	await run(process.execPath, ['-e', LOAD], { cwd, env: { ...process.env, NODE_PATH: modules } });
	rmSync(cwd, { recursive: true });
}

void main();
