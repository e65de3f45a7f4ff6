import { readFileSync } from 'node:fs';
import path from 'node:path';

import { storedFormat } from '../support/storedFormat';

// n8n saves no value that equals the default, so a changed default changes saved workflows too.
test('every stored name, choice and default of the released format is still there', () => {
	const released = readFileSync(path.join(__dirname, 'released-v1.txt'), 'utf8').trim().split('\n');
	const current = new Set(storedFormat());

	expect(released.length).toBeGreaterThan(100);
	expect(released.filter((line) => !current.has(line))).toEqual([]);
});
