// Runs n8n's scanner on the source and on the tarball. Unlike the scanner's own command, a warning fails too.
import { ESLint } from 'eslint';
import { rmSync } from 'node:fs';

import { ROOT } from '../harness/n8n/cache';
import { scratchFolder, unpack } from '../harness/n8n/install';

const SCANNER = '@n8n/scan-community-package/scanner/scanner.mjs';

async function main(): Promise<void> {
	const { analyzePackage, buildScanConfig, SOURCE_FILE_PATTERNS } = await import(SCANNER);
	const unpacked = scratchFolder();
	unpack(unpacked);

	for (const [name, cwd, patterns] of [
		['source', ROOT, SOURCE_FILE_PATTERNS],
		['tarball', unpacked, ['**/*.js', 'package.json']],
	]) {
		const { passed, message, details } = await analyzePackage(cwd, patterns);
		const overrideConfig = await buildScanConfig();
		const eslint = new ESLint({
			cwd,
			overrideConfigFile: true,
			overrideConfig,
			allowInlineConfig: false,
		});
		const results = await eslint.lintFiles(patterns);
		const findings = await (await eslint.loadFormatter()).format(results);

		console.log(
			`Scanned ${results.length} files of the ${name}: ${findings || details || message || 'clean'}`,
		);
		if (!passed || findings) process.exitCode = 1;
	}
	rmSync(unpacked, { recursive: true });
}

void main();
