import { randomBytes } from 'node:crypto';

import { byId, byName } from '../../harness/parameters';
import type { TestN8n } from '../../harness/testN8n';
import { chain, itemsFromRequest, node, post } from '../../harness/workflows';
import { first } from './faults';

/** A file goes through every operation that moves one, in the storage that this n8n uses. */
export function testFileRoundTrip(n8n: TestN8n, storage: string): void {
	test(`a file keeps its bytes, name and type in ${storage} storage, through broken connections`, async () => {
		const { api, editor } = n8n;
		const bytes = randomBytes(5_000_000);
		const [filename, contentType] = ['Relatório 東京.pdf', 'application/pdf'];
		const { id } = api.files.add({ filename, contentType, bytes }, api.space());
		api.agents.create('copier', api.space());
		api.tasks.behaviours.set('copier', ({ parts, attach }) => {
			const { file, bytes: given } = api.state.files[parts[1].fileId];
			attach(file.filename, given, file.contentType);
		});
		const breakDownload = first(['cut'], ({ path }) => path.endsWith('/content'));
		const loseReplies = first(['lose', undefined, 'lose', undefined, 'lose']);
		api.intercept = (request) => breakDownload(request) ?? loseReplies(request);

		const step = (name: string, resource: string, operation: string, more = {}) =>
			node(name, 'bctrl', { resource, operation, ...more });
		const fileId = byId('={{ $json.file.id }}');
		const workflow = await n8n.publish(
			chain(
				...itemsFromRequest('round-trip', 'noData'),
				step('Download', 'file', 'download', { fileId }),
				step('Upload', 'file', 'upload'),
				step('Download again', 'file', 'download', { fileId }),
				step('Run', 'task', 'run', {
					agent: byName('copier'),
					instruction: 'Copy it',
					options: { inputBinaryFields: 'data' },
				}),
			),
		);
		await post(`${editor.url}/webhook/round-trip`, { items: [{ file: { id } }] });
		const { error, files } = await editor.finished(await editor.nthExecution(workflow, 1));

		expect(error).toBeUndefined();
		const [copy] = files('Run');
		expect(copy).toMatchObject({ fileName: filename, mimeType: contentType, data: storage });
		expect((await editor.contentOf(copy)).equals(bytes)).toBe(true);
		// The original, two uploads and the task's copy.
		expect([Object.keys(api.state.files).length, api.tasks.all.length]).toEqual([4, 1]);
	});
}
