import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';

import { CACHE, cached, ROOT, run } from '../../harness/n8n/cache';
import { communityFolder } from '../../harness/n8n/install';
import type { Json } from '../../harness/stand-in/state';

/** The package as it was released in this commit, built once from this repository's history. */
export async function buildRelease(commit: string) {
	const folder = path.join(CACHE, `release-${commit}`);
	await cached(folder, async () => {
		mkdirSync(folder);
		const input = execFileSync('git', ['archive', commit], { cwd: ROOT, maxBuffer: Infinity });
		execFileSync('tar', ['-x', '-C', folder], { input });
		const modules = path.join(folder, 'node_modules');
		symlinkSync(path.join(ROOT, 'node_modules'), modules);
		await run('npm', ['run', '--silent', 'build', '--', '--silent'], { cwd: folder });
		rmSync(modules);
	});
	return {
		examples: readdirSync(path.join(folder, 'examples')).map((file): [string, Json] => [
			path.basename(file, '.json'),
			JSON.parse(readFileSync(path.join(folder, 'examples', file), 'utf8')),
		]),

		install(userFolder: string): void {
			const target = path.join(communityFolder(userFolder), 'node_modules/n8n-nodes-bctrl');
			for (const entry of ['dist', 'index.js', 'package.json']) {
				cpSync(path.join(folder, entry), path.join(target, entry), { recursive: true });
			}
		},
	};
}
