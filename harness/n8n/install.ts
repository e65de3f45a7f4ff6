import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { CACHE, fromCondaForge, installLocked, ROOT } from './cache';

export const scratchFolder = () => mkdtempSync(path.join(tmpdir(), 'n8n-nodes-bctrl-'));

async function node24Folder(): Promise<string> {
	if (parseInt(process.versions.node) >= 24) return path.dirname(process.execPath);
	return await fromCondaForge(
		path.join(CACHE, 'node-24'),
		['nodejs=24'],
		`n8n needs Node 24, and this is Node ${process.versions.node}. Install Node 24 from https://nodejs.org, or install micromamba and it is fetched for you.`,
	);
}

/** Fetches the locked n8n once, and tells how to run it. */
export async function installN8n() {
	const nodeFolder = await node24Folder();
	const PATH = [nodeFolder, process.env.PATH].join(path.delimiter);
	const modules = await installLocked('n8n', {
		notice: 'Fetching n8n (3 GB, a few minutes, only once)',
		env: { ...process.env, PATH },
		// Of all install scripts only SQLite's is needed, and that of a Kafka add-on fails.
		build: ['sqlite3'],
	});
	return { node: path.join(nodeFolder, 'node'), n8n: path.join(modules, 'n8n/bin/n8n'), PATH };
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
