// Runs the engine tests on the n8n-core of the oldest n8n that the README names.
import { installLocked, run } from '../harness/n8n/cache';

async function main(): Promise<void> {
	const notice = 'Fetching the oldest supported n8n-core';
	const env = { ...process.env, N8N_MODULES: await installLocked('oldest-core', { notice }) };
	await run('npx', ['jest', '--maxWorkers=3', '--selectProjects', 'engine'], { env });
}

void main();
