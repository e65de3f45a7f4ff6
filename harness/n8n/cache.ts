import { spawn, spawnSync, type SpawnOptions } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { check, lock } from 'proper-lockfile';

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

/** Fills a folder once. One that was left half full is filled again, but never while another process fills it. */
export async function cached(folder: string, fill: () => Promise<void>): Promise<string> {
	const marker = path.join(folder, '.complete');
	if (existsSync(marker)) return folder;

	mkdirSync(path.dirname(folder), { recursive: true });
	// A lock that has not been renewed for this long was left by a process that is gone.
	const locking = { realpath: false, stale: 60_000 };
	if (await check(folder, locking)) console.log(`Waiting for another process to fill ${folder}`);
	const everySecond = { forever: true, minTimeout: 1000, maxTimeout: 1000 };
	const unlock = await lock(folder, { ...locking, retries: everySecond });
	try {
		if (existsSync(marker)) return folder;
		rmSync(folder, { recursive: true, force: true });
		await fill();
		writeFileSync(marker, '');
		return folder;
	} finally {
		await unlock();
	}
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

/**
 * Installs what a folder under `locked/` names, exactly as its lock file says and without install
 * scripts, and gives its `node_modules`. A changed lock file gets a folder of its own.
 */
export async function installLocked(
	name: string,
	{ notice, env, build }: { notice: string; env?: NodeJS.ProcessEnv; build?: string[] },
): Promise<string> {
	const source = path.join(__dirname, 'locked', name);
	const lockFile = readFileSync(path.join(source, 'package-lock.json'));
	const hash = createHash('sha256').update(lockFile).digest('hex').slice(0, 8);
	const folder = path.join(CACHE, `${name}-${hash}`);
	const npm = async (...args: string[]) =>
		await run('npm', [...args, '--prefix', folder, '--loglevel=error'], { cwd: folder, env });

	await cached(folder, async () => {
		console.log(`${notice}, into ${folder}`);
		cpSync(source, folder, { recursive: true });
		await npm('ci', '--ignore-scripts', '--no-audit', '--no-fund');
		if (!build) return;
		console.log(`Building ${build.join(' and ')} (about a minute)`);
		await npm('rebuild', ...build);
	});
	return path.join(folder, 'node_modules');
}
