import { readFileSync } from 'node:fs';
import path from 'node:path';

import { storedFormat } from '../support/storedFormat';

const listed = readFileSync(path.join(__dirname, 'released-v1.txt'), 'utf8').trim().split('\n');

const missingFrom = (lines: string[], wanted: string[]) =>
	wanted.filter((line) => !lines.includes(line));

// n8n saves no value that equals the default, so a changed default changes saved workflows too.
test('every stored name, choice and default of the released format is still there', () => {
	expect(listed.length).toBeGreaterThan(100);
	expect(missingFrom(storedFormat(), listed)).toEqual([]);
});

test('the nodes store nothing that released-v1.txt does not list', () => {
	expect(missingFrom(listed, storedFormat())).toEqual([]);
});

test('the manual gives every stored name', () => {
	const page = readFileSync(path.join(__dirname, '../../docs/stored-names.md'), 'utf8');
	const visible = listed.filter((line) => / is (?!hidden|collection)/.test(line));
	const names = visible.map((line) => line.split(' ')[0].split('.').at(-1));
	expect(names.filter((name) => !new RegExp(`[\`.]${name}[\`.]`).test(page))).toEqual([]);
});
