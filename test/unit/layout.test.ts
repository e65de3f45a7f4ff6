import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { preProcessFile } from 'typescript';

import { ROOT } from '../../harness/n8n/cache';

const SOURCE = path.join(ROOT, 'nodes/Bctrl');

const RESOURCES = 'sync deletion task agent toolCall activity tool file browser secret space'.split(
	' ',
);

/** A part may import itself and the parts after it. */
const PARTS = [
	/^\w+\.node$/,
	/^operations$/,
	// These use the other resources, all of which use a Space's locator.
	/^resources\/(subaccount|space\/(?!locator))/,
	...['toolkit', 'toolServer', 'triggers', ...RESOURCES.map((name) => `resources/${name}`)].map(
		inFolder,
	),
	...['run', 'form', 'schema', 'http', 'parse'].map(inFolder),
	/^(problem|json|longNumbers|memo)$/,
];

function inFolder(folder: string): RegExp {
	return new RegExp(`^${folder}(/|$)`);
}

/** Any part may need n8n's private parts. */
const rankOf = (module: string) =>
	module === 'run/internals' ? PARTS.length - 1 : PARTS.findIndex((part) => part.test(module));

function importsIn(folder: string): Map<string, string[]> {
	const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
	return new Map(
		files
			.filter((file) => file.endsWith('.ts'))
			.map((file) => [
				file.slice(0, -'.ts'.length),
				preProcessFile(readFileSync(path.join(folder, file), 'utf8'))
					.importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
					.map(({ fileName }) => path.join(path.dirname(file), fileName)),
			]),
	);
}

const imports = importsIn(SOURCE);

test('every file belongs to a part of the layout', () => {
	expect(imports.size).toBeGreaterThan(50);
	expect([...imports.keys()].filter((file) => rankOf(file) < 0)).toEqual([]);
});

test('imports run down the layout only', () => {
	const upwards = [...imports].flatMap(([file, targets]) =>
		targets
			.filter((target) => rankOf(target) < rankOf(file))
			.map((target) => `${file} > ${target}`),
	);
	expect(upwards).toEqual([]);
});

test('no files import each other in a circle', () => {
	const left = new Map(imports);
	const leaf = () => [...left].find(([, targets]) => !targets.some((each) => left.has(each)));
	for (let next = leaf(); next; next = leaf()) left.delete(next[0]);
	expect([...left.keys()]).toEqual([]);
});

test('the harness imports neither scripts nor tests, and scripts import no tests', () => {
	const outside = (folder: string) =>
		[...importsIn(path.join(ROOT, folder)).values()]
			.flat()
			.filter((each) => /^\.\.\/(test|scripts)\//.test(each));
	expect([...outside('harness'), ...outside('scripts')]).toEqual([]);
});
