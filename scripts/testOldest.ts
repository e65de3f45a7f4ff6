// Runs the engine tests on the n8n-core of the oldest n8n that the README names.
import path from 'node:path';

import { CACHE, cached, npmInstall, run } from '../harness/n8n/cache';

const OLDEST = '2.36.0';

async function main(): Promise<void> {
	const folder = path.join(CACHE, `n8n-core-${OLDEST}`);
	await cached(folder, async () => await npmInstall(folder, [`n8n-core@${OLDEST}`]));
	const env = { ...process.env, N8N_MODULES: path.join(folder, 'node_modules') };
	await run('npx', ['jest', '--maxWorkers=3', '--selectProjects', 'engine'], { env });
}

void main();
