import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { cached } from '../../../harness/n8n/cache';
import { scratchFolder } from '../../../harness/n8n/install';
import { until } from '../../../harness/n8n/service';

const parent = scratchFolder();
afterAll(() => rmSync(parent, { recursive: true }));

test('a second first start waits for the download, and neither deletes nor repeats it', async () => {
	const folder = path.join(parent, 'n8n');
	const download = path.join(folder, 'download');
	const log = jest.spyOn(console, 'log').mockImplementation();
	const fill = jest.fn(async () => {
		mkdirSync(folder);
		writeFileSync(download, '');
		await until('the second start', () => log.mock.calls.length > 0);
	});

	const first = cached(folder, fill);
	await until('the download', () => existsSync(download));
	await Promise.all([first, cached(folder, fill)]);

	expect(fill).toHaveBeenCalledTimes(1);
	expect(existsSync(download)).toBe(true);
});

test('a folder that was left half full is filled again', async () => {
	const folder = path.join(parent, 'broken');
	const fillAndFail = async () => {
		mkdirSync(path.join(folder, 'half'), { recursive: true });
		throw new Error('The download broke off');
	};
	await expect(cached(folder, fillAndFail)).rejects.toThrow();
	await cached(folder, async () => mkdirSync(folder));
	expect(existsSync(path.join(folder, 'half'))).toBe(false);
});
