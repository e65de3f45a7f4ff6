import { accepted } from './agentContract';
import { found, isFound, page, Refusal, type Call, type Route } from './route';
import { newId, timestamps, type Json, type State } from './state';

interface NewFile {
	filename: string;
	bytes: Buffer;
	contentType?: string;
	path?: string;
	source?: 'upload' | 'runtime';
}

export class FileStore {
	/** BCTRL has a limit, and does not publish it. */
	maxBytes = 45 * 2 ** 20;

	constructor(private readonly state: State) {}

	add({ bytes, ...given }: NewFile, spaceId: string): Json {
		const { filename, contentType = 'application/octet-stream', source = 'upload' } = given;
		const { path = `uploads/${filename}` } = given;
		if (path.split('/').some((segment) => ['', '.', '..'].includes(segment))) {
			throw new Refusal(400, 'storage_file.path_invalid', 'The path is not valid');
		}
		if (this.all([spaceId]).some((file) => file.path === path)) {
			throw new Refusal(409, 'storage_file.path_exists', 'The path is taken');
		}
		const id = newId('file');
		const file = {
			...{ id, object: 'file', spaceId, source, filename, path, contentType },
			sizeBytes: bytes.length,
			downloadUrl: `https://files.invalid/grants-access/${id}`,
			...timestamps(),
		};
		this.state.files[id] = { file, bytes };
		return file;
	}

	get(id: string, spaceId: string) {
		const stored = this.state.files[id];
		return found(stored?.file.spaceId === spaceId ? stored : undefined, 'file');
	}

	routes(): Route[] {
		const stored = ({ params, spaceId }: Call) => this.get(params.id, spaceId);
		return [
			{
				method: 'post',
				path: '/v1/files',
				body: accepted.upload,
				isMultipart: true,
				handle: async ({ body: { file, filename, path }, spaceId }) => {
					if (file.size > this.maxBytes) {
						throw new Refusal(413, 'storage_file.too_large', 'The file is too large');
					}
					const bytes = Buffer.from(await file.arrayBuffer());
					// Many servers read a part's header as Latin-1, which garbles a name that is only there.
					filename ??= Buffer.from(file.name).toString('latin1');
					const added = this.add({ filename, path, bytes, contentType: file.type }, spaceId);
					return { status: 201, body: added };
				},
			},
			{
				method: 'get',
				path: '/v1/files',
				query: accepted.filePage,
				handle: ({ query, visibleSpaceIds }) =>
					page(
						this.all(visibleSpaceIds).filter(
							({ filename, path }) =>
								isFound(query, filename, path) && path.startsWith(query.prefix ?? ''),
						),
						query,
					),
			},
			{
				method: 'delete',
				path: '/v1/files/:id',
				handle: (call) => {
					const { id } = stored(call).file;
					delete this.state.files[id];
					return { body: { id, object: 'file', deleted: true } };
				},
			},
			{ method: 'get', path: '/v1/files/:id', handle: (call) => ({ body: stored(call).file }) },
			{
				method: 'get',
				path: '/v1/files/:id/content',
				handle: (call) => ({ body: stored(call).bytes }),
			},
		];
	}

	private all(spaceIds: string[]): Json[] {
		const files = Object.values(this.state.files).map(({ file }) => file);
		return files.filter(({ spaceId }) => spaceIds.includes(spaceId));
	}
}
