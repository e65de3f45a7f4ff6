import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { CACHE, cached, fromCondaForge, npmInstall, ROOT, run } from './cache';

const N8N_VERSION = '2.41.1';

export const scratchFolder = () => mkdtempSync(path.join(tmpdir(), 'n8n-nodes-bctrl-'));

async function node24Folder(): Promise<string> {
	if (parseInt(process.versions.node) >= 24) return path.dirname(process.execPath);
	return await fromCondaForge(
		path.join(CACHE, 'node-24'),
		['nodejs=24'],
		`n8n needs Node 24, and this is Node ${process.versions.node}. Install Node 24 from https://nodejs.org, or install micromamba and it is fetched for you.`,
	);
}

/** Fetches the pinned n8n once, and tells how to run it. */
export async function installN8n() {
	const nodeFolder = await node24Folder();
	const PATH = [nodeFolder, process.env.PATH].join(path.delimiter);
	const folder = path.join(CACHE, `n8n-${N8N_VERSION}`);

	await cached(folder, async () => {
		console.log(`Fetching n8n ${N8N_VERSION} into ${folder} (3 GB, a few minutes, only once)`);
		const started = Date.now();
		const modules = path.join(folder, 'node_modules');
		const progress = setInterval(() => {
			const count = existsSync(modules) ? readdirSync(modules).length : 0;
			const stage = count ? `${count} package folders in place` : 'resolving dependencies';
			console.log(`  ${Math.round((Date.now() - started) / 1000)} s: ${stage}`);
		}, 10_000);
		const env = { ...process.env, PATH };
		// Of all install scripts only SQLite's is needed, and that of a Kafka add-on fails.
		await npmInstall(folder, [`n8n@${N8N_VERSION}`], env).finally(() => clearInterval(progress));
		console.log('Building SQLite (about a minute)');
		await run('npm', ['rebuild', '--prefix', folder, '--loglevel=error', 'sqlite3'], {
			cwd: folder,
			env,
		});
	});
	return {
		node: path.join(nodeFolder, 'node'),
		n8n: path.join(folder, 'node_modules/n8n/bin/n8n'),
		PATH,
	};
}

/** Packs what was last built, and gives the tarball's path. */
export function pack(destination: string): string {
	const args = ['pack', '--ignore-scripts', '--silent', '--pack-destination', destination];
	return path.join(destination, execFileSync('npm', args, { cwd: ROOT, encoding: 'utf8' }).trim());
}

export function unpack(destination: string): void {
	const scratch = scratchFolder();
	rmSync(destination, { recursive: true, force: true });
	mkdirSync(destination, { recursive: true });
	execFileSync('tar', ['-xzf', pack(scratch), '-C', destination, '--strip-components=1']);
	rmSync(scratch, { recursive: true });
}

export const communityFolder = (userFolder: string) => path.join(userFolder, '.n8n/nodes');

export function installPackage(userFolder: string): void {
	unpack(path.join(communityFolder(userFolder), 'node_modules/n8n-nodes-bctrl'));
}
