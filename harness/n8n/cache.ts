import { spawn, spawnSync, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

export const ROOT = path.resolve(__dirname, '../..');

export const CACHE = path.join(
	process.env.XDG_CACHE_HOME ?? path.join(homedir(), '.cache'),
	'n8n-nodes-bctrl',
);

export async function run(command: string, args: string[], options: SpawnOptions = {}) {
	const child = spawn(command, args, { stdio: ['ignore', 'inherit', 'inherit'], ...options });
	const [code] = await once(child, 'exit');
	if (code !== 0) throw new Error(`"${[command, ...args].join(' ')}" did not succeed`);
}

/** Fills a folder once. One that was left half full is filled again. */
export async function cached(folder: string, fill: () => Promise<void>): Promise<string> {
	const marker = path.join(folder, '.complete');
	if (!existsSync(marker)) {
		rmSync(folder, { recursive: true, force: true });
		mkdirSync(path.dirname(folder), { recursive: true });
		await fill();
		writeFileSync(marker, '');
	}
	return folder;
}

/** Installs conda-forge packages, and gives the folder of their programs. */
export async function fromCondaForge(folder: string, packages: string[], otherwise: string) {
	await cached(folder, async () => {
		if (spawnSync('micromamba', ['--version']).error) throw new Error(otherwise);
		console.log(`Fetching ${packages.join(' and ')} from conda-forge`);
		const channel = ['--override-channels', '--channel', 'conda-forge'];
		await run('micromamba', [
			'create',
			'--yes',
			'--quiet',
			'--prefix',
			folder,
			...channel,
			...packages,
		]);
	});
	return path.join(folder, 'bin');
}

/** Installs npm packages into a folder of their own, without their install scripts. */
export async function npmInstall(folder: string, packages: string[], env = process.env) {
	mkdirSync(folder, { recursive: true });
	writeFileSync(path.join(folder, 'package.json'), '{ "private": true }');
	const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
	await run('npm', ['install', '--prefix', folder, ...flags, ...packages], { cwd: folder, env });
}
