import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { preProcessFile } from 'typescript';

import { ROOT } from '../../harness/n8n/cache';
import { scratchFolder, unpack } from '../../harness/n8n/install';
import { operations } from '../../nodes/Bctrl/operations';

const folder = scratchFolder();
unpack(folder);
afterAll(() => rmSync(folder, { recursive: true }));

const read = (file: string) => readFileSync(path.join(folder, file), 'utf8');
const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
	/\.(js|json|svg|md|ts|map)$|LICENSE/.test(file),
);
const scripts = files.filter((file) => file.endsWith('.js'));
const manifest = JSON.parse(read('package.json'));

test('the tarball holds what n8n needs, and no more', () => {
	const needed =
		/^(dist\/(nodes|credentials)\/.*\.(js|json|svg)|index.js|package.json|README.md|LICENSE)$/;
	expect(files.filter((file) => !needed.test(file))).toEqual([]);
	expect(readdirSync(folder).sort()).toEqual([
		'LICENSE',
		'README.md',
		'dist',
		'index.js',
		'package.json',
	]);
	expect(files).toEqual(
		expect.arrayContaining([manifest.main, ...manifest.n8n.nodes, ...manifest.n8n.credentials]),
	);
});

test('shipped code imports only itself, n8n-workflow and crypto', () => {
	const imports = scripts.flatMap((file) => preProcessFile(read(file), true, true).importedFiles);
	const outside = imports.map(({ fileName }) => fileName).filter((name) => !name.startsWith('.'));

	expect(new Set(outside)).toEqual(new Set(['n8n-workflow', 'node:crypto']));
	expect(manifest.dependencies).toBeUndefined();
	expect(manifest.peerDependencies).toEqual({ 'n8n-workflow': '*' });
});

test('shipped code has one way out, and silences no lint rule', () => {
	const using = (pattern: RegExp) => scripts.filter((file) => pattern.test(read(file)));
	expect(using(/helpers\.\w*request/i)).toEqual(['dist/nodes/Bctrl/http/transport.js']);
	expect(using(/\bfetch\(|eslint-disable/)).toEqual([]);
});

test('every operation has an output preview', () => {
	const previews = ['v1.0.0', 'v1.2.0'].flatMap((version) =>
		operations.map(
			({ resource, entry }) =>
				`dist/nodes/Bctrl/__schema__/${version}/${resource}/${entry.value}.json`,
		),
	);
	expect(files.filter((file) => file.includes('__schema__')).sort()).toEqual(previews.sort());
});

test('index.js exports the classes', () => {
	const exported = createRequire(__filename)(ROOT);
	expect(Object.keys(exported)).toEqual([
		'BctrlApi',
		'Bctrl',
		'BctrlToolkit',
		'BctrlToolServer',
		'BctrlToolTrigger',
		'BctrlTrigger',
	]);
});
