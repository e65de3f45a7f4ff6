import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { ROOT } from '../../harness/n8n/cache';

const docs = readdirSync(path.join(ROOT, 'docs')).filter((file) => file.endsWith('.md'));
const pages = ['README.md', 'CHANGELOG.md', ...docs.map((file) => `docs/${file}`)];

const anchorsOf = (file: string) =>
	[...readFileSync(file, 'utf8').matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
		heading
			.toLowerCase()
			.replace(/[^\w -]/g, '')
			.replaceAll(' ', '-'),
	);

test('every link in the docs leads to a file and a heading that exist', () => {
	const broken = pages.flatMap((page) => {
		const from = path.join(ROOT, page);
		const links = [...readFileSync(from, 'utf8').matchAll(/\]\((?!http)([^#)]*)#?([^)]*)\)/g)];
		return links
			.filter(([, target, anchor]) => {
				const file = target ? path.join(path.dirname(from), target) : from;
				return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
			})
			.map(([link]) => `${page}: ${link}`);
	});
	expect(broken).toEqual([]);
});
