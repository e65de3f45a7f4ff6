import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import path from 'node:path';

import { until } from '../../../../harness/n8n/service';
import { byId, byName } from '../../../../harness/parameters';
import type { Fault, Seen, StandIn } from '../../../../harness/stand-in';
import { breakStorage, bytesOf, stored, useStorage } from '../../../support/binary';
import { CONTINUE, FOR_MODEL, RETRY, setUp } from '../../../support/engine';
import { first, outage } from '../../../support/faults';

const upload = (more = {}) => ({ resource: 'file', operation: 'upload', ...more });
const download = (id, more = {}) => ({
	resource: 'file',
	operation: 'download',
	fileId: byId(id),
	...more,
});
const BYTES = randomBytes(3_000_000);

const isContent = ({ path }: Seen) => path.endsWith('/content');
const filesIn = (api: StandIn) => Object.values(api.state.files);
const seed = (api: StandIn, more = {}): string =>
	api.files.add({ filename: 'a.bin', bytes: BYTES, ...more }, api.space()).id;
const oneFile = async (...file: Parameters<typeof stored>) => ({
	binary: [{ data: await stored(...file) }],
});

describe.each(['memory', 'file system'] as const)('with binary data in %s', (mode) => {
	beforeAll(async () => await useStorage(mode));

	test.each([
		['Relatório de março 東京.pdf', 'application/pdf', BYTES],
		['a "quoted"; name="x"\\%22.txt', 'text/plain; charset=utf-8', Buffer.from('\r\n--\r\né')],
		['two\r\nlines.gz', 'application/gzip', Buffer.from([0x1f, 0x8b, 0xff, 0])],
		['empty.json', 'application/json', Buffer.alloc(0)],
	])('%j keeps its bytes, name and type', async (fileName, mimeType, bytes) => {
		const { api, engine } = await setUp();
		const [{ file }] = await engine.output(upload(), await oneFile(bytes, fileName, mimeType));
		expect(file).toMatchObject({ filename: fileName, contentType: mimeType, spaceId: api.space() });

		const { items } = await engine.run(download(file.id));
		expect(items).toMatchObject([{ json: { file }, binary: { data: { fileName, mimeType } } }]);
		expect('id' in items[0].binary.data).toBe(mode === 'file system');
		expect((await bytesOf(items[0].binary.data)).equals(bytes)).toBe(true);
		expect(JSON.stringify(file)).not.toContain('grants-access');
	});

	test('an upload whose reply is lost is stored once', async () => {
		const { api, engine } = await setUp();
		api.intercept = first(['drop', 'lose', 'cut']);
		const [{ file }] = await engine.output(upload(), await oneFile(BYTES, 'a.bin'));
		expect(filesIn(api).map((each) => each.file.id)).toEqual([file.id]);
		expect(filesIn(api)[0].bytes.equals(BYTES)).toBe(true);
	});

	test('a download that breaks off, or ends early, starts over', async () => {
		const { api, engine } = await setUp();
		api.intercept = first(['cut', { status: 200, text: 'short' }, { status: 503 }], isContent);
		const { items } = await engine.run(download(seed(api)));
		expect((await bytesOf(items[0].binary.data)).equals(BYTES)).toBe(true);
	});

	test('Stop ends a download that has stalled', async () => {
		const { api, engine } = await setUp();
		api.intercept = first(['stall'], isContent);
		const stopWhen = until('the bytes', () => api.requests.find(isContent)?.status);
		expect((await engine.run(download(seed(api)), { stopWhen })).status).toBe('canceled');
		expect(api.requests.filter(isContent)).toHaveLength(1);
	});
});

test("a file that is gone from n8n's storage stops the run before any upload", async () => {
	const { api, engine } = await setUp();
	const binary = [{ data: await stored('a') }, { data: await stored('b', 'b.txt') }];
	const folder = path.dirname(binary[1].data.id.split(':')[1]);
	rmSync(path.join(String(process.env.N8N_USER_FOLDER), '.n8n/storage', folder), {
		recursive: true,
	});
	expect(await engine.failure(upload(), { items: [{}, {}], binary })).toMatch(
		/n8n cannot read the file "b.txt".*\[item 1\]/,
	);
	expect(api.writes).toEqual([]);
});

test('a storage that is full is named as the cause, and nothing is fetched again', async () => {
	const { api, engine } = await setUp();
	const spy = breakStorage('No space left');
	const failure = await engine.failure(download(seed(api))).finally(() => spy.mockRestore());
	expect(failure).toMatch(/^n8n could not store the file: No space left/);
	expect(api.requests.filter(isContent)).toHaveLength(1);
});

describe('Download', () => {
	test.concurrent.each<[Fault, RegExp]>([
		['cut', /^The download gave \d+ bytes, but the file has 3000000.*File ID: file_u/],
		[{ status: 200, text: '<html>Sign in</html>' }, /gave 20 bytes, but the file has 3000000/],
		[{ status: 200, text: 'x'.repeat(3_000_001) }, /gave 3000001 bytes, but the file has 3000000/],
	])('gives an error, and never another file: case %#', async (fault, expected) => {
		const { api, engine } = await setUp();
		api.intercept = first(outage(fault), isContent);
		expect(await engine.failure(download(seed(api)))).toMatch(expected);
	});

	test.concurrent('starts over when the bytes stop coming', async () => {
		const { api, engine } = await setUp();
		api.intercept = first(['stall'], isContent);
		const { items } = await engine.run(download(seed(api)));
		expect((await bytesOf(items[0].binary.data)).equals(BYTES)).toBe(true);
	});

	test.concurrent("drops the bytes when the file's name and type cannot be read", async () => {
		const { api, engine } = await setUp();
		api.intercept = async (request) => {
			if (isContent(request)) return 'stall';
			await until('the bytes', () => api.requests.find(isContent)?.status);
			return { status: 403, message: 'Not for this key' };
		};
		expect(await engine.failure(download(seed(api)))).toMatch(/^Not for this key/);
	});

	test.concurrent('follows no redirect', async () => {
		const { api, engine } = await setUp();
		const redirect = { status: 302, text: '', headers: { Location: `${api.url}/elsewhere` } };
		api.intercept = first([redirect], isContent);
		expect(await engine.failure(download(seed(api)))).toMatch(/redirects to/);
		expect(api.requests).toHaveLength(2);
	});

	test.concurrent('keeps the incoming files, and fails only the items without a file', async () => {
		const { api, engine } = await setUp();
		const missing = `file_u${'a'.repeat(22)}`;
		const { items } = await engine.run(
			{ ...download(''), fileId: '={{ $json.id }}', binaryPropertyName: 'scan' },
			{
				items: [{ id: ` ${seed(api)}\n` }, { id: missing }, { id: 'a.bin' }],
				...(await oneFile('earlier')),
				node: CONTINUE,
			},
		);
		expect(Object.keys(items[0].binary)).toEqual(['data', 'scan']);
		expect(items.slice(1).map(({ json }) => json.error)).toEqual([
			`There is no file with the ID "${missing}"`,
			`'File' cannot be "a.bin"`,
		]);
	});

	test.concurrent('gives a model the text, or says why not', async () => {
		const { api, engine } = await setUp();
		const text = { filename: 'a.csv', contentType: 'text/csv', bytes: Buffer.from('é,1') };
		const items = [{ id: seed(api, text) }, { id: seed(api) }];
		const output = await engine.output(download('={{ $json.id }}'), { items, node: FOR_MODEL });
		expect(output).toMatchObject([
			{ text: 'é,1' },
			{ warning: expect.stringMatching(/text file/) },
		]);
		expect(Object.keys(output[0].file)).toEqual([
			'id',
			'filename',
			'path',
			'contentType',
			'sizeBytes',
		]);
	});
});

describe('Upload', () => {
	test.concurrent('takes the same name again and again, in the chosen Space', async () => {
		const { api, engine } = await setUp();
		const input = await oneFile('a', 'invoice.pdf');
		await engine.output(upload({ space: byName('staging') }), { ...input, rounds: 2 });
		expect(filesIn(api).map(({ file }) => file)).toMatchObject(
			Array(2).fill({ filename: 'invoice.pdf', spaceId: api.space('staging') }),
		);
	});

	test.concurrent.each([
		[' /invoices//março.pdf ', 'invoices/março.pdf'],
		['./invoices/', 'invoices/a.pdf'],
		['/', 'a.pdf'],
	])('takes the path %j as %j, and overwrites nothing', async (typed, path) => {
		const { engine } = await setUp();
		const run = [upload({ options: { path: typed } }), await oneFile('a', 'a.pdf')] as const;
		expect(await engine.output(...run)).toMatchObject([{ file: { path } }]);
		expect(await engine.failure(...run)).toContain(`BCTRL already has a file at "${path}"`);
	});

	test.concurrent.each([
		[{ options: { path: '={{ $json.path }}' } }, /'Path' cannot be "a\/..\/b" \[item 1\]/],
		[{ options: { path: '=in/{{ $json.pth }}' } }, /'Path' has an expression that gives no value/],
		[{ options: { path: 'same.txt' } }, /path "same.txt" is given more than once/],
		[{ options: { path: 'x'.repeat(4097) } }, /'Path' is longer than 4096/],
		[{ binaryPropertyName: 'Data' }, /'Input Binary Field' is "Data".*It has: data, scan/],
		[{ binaryPropertyName: '={{ $binary }}' }, /'Input Binary Field'/],
		[{ binaryPropertyName: 'constructor' }, /no binary field of that name/],
	])('refuses case %# before anything is written', async (parameters, expected) => {
		const { api, engine } = await setUp();
		const files = { data: await stored('a'), scan: await stored('b') };
		const input = { items: [{ path: 'a' }, { path: 'a/../b' }], binary: [files, files] };
		expect(await engine.failure(upload(parameters), input)).toMatch(expected);
		expect(api.writes).toEqual([]);
	});

	test.concurrent('takes binary data from an expression, and names a nameless file', async () => {
		const { engine } = await setUp();
		const items = [{ scan: { data: 'YWJj', mimeType: 'a\r\nb', fileExtension: 'png' } }];
		expect(
			await engine.output(upload({ binaryPropertyName: '={{ $json.scan }}' }), { items }),
		).toMatchObject([
			{ file: { filename: 'file.png', sizeBytes: 3, contentType: 'application/octet-stream' } },
		]);
	});

	test.concurrent('leaves a name that is too long to BCTRL to refuse', async () => {
		const { api, engine } = await setUp();
		expect(await engine.failure(upload(), await oneFile('a', 'é'.repeat(256)))).toMatch(/filename/);
		expect(filesIn(api)).toEqual([]);
	});

	test.concurrent('passes on that a file is too large', async () => {
		const { api, engine } = await setUp();
		api.files.maxBytes = 2;
		expect(await engine.failure(upload(), await oneFile('abc', 'a.txt'))).toMatch(
			/^The file is too large/,
		);
	});

	test.concurrent.each(['Retry On Fail', 'a retry of the execution'])(
		'is not doubled by %s, and no bytes are kept for it',
		async (kind) => {
			const { api, engine } = await setUp();
			api.intercept = first([undefined, ...outage('lose')]);
			const binary = [{ data: await stored('first-bytes') }, { data: await stored('more-bytes') }];
			const parameters = upload({ options: { concurrency: 1 } });
			const node = kind === 'Retry On Fail' ? RETRY : {};
			let run = await engine.run(parameters, { items: [{}, {}], binary, node });
			if (node !== RETRY) {
				expect(JSON.stringify(run.saved.executionData?.contextData)).not.toMatch(/-bytes/);
				run = await engine.run(parameters, { retryOf: run.saved });
			}
			expect(run.output.map(({ file }) => file.id)).toEqual(Object.keys(api.state.files));
			expect(filesIn(api).map(({ bytes }) => String(bytes))).toEqual(['first-bytes', 'more-bytes']);
		},
	);
});

test("the picker searches the Space's files by name and path", async () => {
	const { api, engine } = await setUp();
	const id = seed(api, { path: 'scans/march' });
	seed(api);
	api.files.add({ filename: 'scans.txt', bytes: BYTES }, api.space('staging'));
	expect(await engine.load('searchFiles', download(''), 'SCANS')).toEqual({
		results: [{ name: 'a.bin (scans/march)', value: id }],
	});
});
