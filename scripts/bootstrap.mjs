// Runs before anything is installed: installs when the lock file has changed, then builds.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const STAMP = 'node_modules/.installed-lock';
const lock = readFileSync('package-lock.json', 'utf8');
const run = (command) => execSync(command, { stdio: 'inherit' });

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== lock) {
	// Without scripts, since isolated-vm, which n8n-workflow brings and we do not use, needs Node 24 to compile.
	run('npm ci --ignore-scripts --include=dev');
	writeFileSync(STAMP, lock);
}
run('npm run --silent build -- --silent');
