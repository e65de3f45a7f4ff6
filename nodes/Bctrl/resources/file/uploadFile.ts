import {
	dedupe,
	isBinaryValue,
	sanitizeFilename,
	type IBinaryData,
	type IExecuteFunctions,
} from 'n8n-workflow';

import type { Client } from '../../http/client';
import { streamOver, type ApiRequest, type Content, type Stream } from '../../http/request';
import { RUN_LIMITS } from '../../http/retries';
import { hashOf } from '../../json';
import { entriesOf, trimmed, type Parser } from '../../parse/scalars';
import { Problem, quote, unlessThrown } from '../../problem';
import type { Item } from '../../run/operation';
import type { Progress } from '../../run/progress';
import { FILES_PATH, isStoredFile, readFile, type FileFacts, type StoredFile } from './routes';

const CHUNK_BYTES = 1024 * 1024;

/** A file in n8n that is to be uploaded. */
export interface Source extends FileFacts {
	open(): Promise<Buffer | Stream>;
}

/** Takes names of the item's binary fields, * for all of them, or one file from an expression, as n8n's nodes do. */
export const binariesOf =
	({ context, index, binary = {} }: Item): Parser<IBinaryData[]> =>
	(value) => {
		if (isBinaryValue(value)) return [value];
		const fields = Object.keys(binary);
		const names = entriesOf(value).flatMap((name) => (name === '*' ? fields : trimmed(name)));
		return dedupe(names).map((name) => {
			const data = unlessThrown(() => context.helpers.assertBinaryData(index, name));
			if (data && isBinaryValue(data)) return data;
			throw new Problem(
				`is ${quote(name)}, and the item has no binary field of that name`,
				`It has: ${fields.join(', ') || 'no files at all'}. For whatever files an item has, enter *`,
			);
		});
	};

/** Reads none of the bytes yet. */
export async function sourceOf({ helpers }: IExecuteFunctions, data: IBinaryData): Promise<Source> {
	const { id, fileName, fileExtension, mimeType } = data;
	const filename = fileName || (fileExtension ? `file.${fileExtension}` : 'file');
	const lost = ({ message }: Error): never => {
		const hint = 'Run the node that made the file again';
		throw new Problem(`n8n cannot read the file ${quote(filename)}: ${message}`, hint);
	};
	// Decoded to be measured, as the length of base64 with line breaks does not tell.
	const sizeBytes = id
		? (await helpers.getBinaryMetadata(id).catch(lost)).fileSize
		: Buffer.from(data.data, 'base64').length;
	return {
		filename,
		contentType: mimeType,
		sizeBytes,
		async open() {
			if (!id) return Buffer.from(data.data, 'base64');
			// A small file goes out faster in one piece.
			return sizeBytes < CHUNK_BYTES
				? helpers.getBinaryStream(id).then(helpers.binaryToBuffer).catch(lost)
				: helpers.getBinaryStream(id, CHUNK_BYTES).catch(lost);
		},
	};
}

/** The time limit covers the whole of an upload, which may share a slow line with many others. */
const SLOWEST_BYTES_PER_MS = 20;

const MEDIA_TYPE = /^[\w.+-]+\/[ -~]+$/;

export interface Upload {
	space?: string;
	source: Source;
	path?: string;
}

/** Uploads a file at most once for this progress. */
export async function uploadFile(
	client: Client,
	{ space, source, path: chosenPath }: Upload,
	progress: Progress,
): Promise<StoredFile> {
	if (progress.resultId) return readFile(client, { space, ref: progress.resultId });
	// Random, yet the same on every try: a repeated idempotency key needs the very same bytes.
	const unique = hashOf(progress.id);
	const path = chosenPath ?? `n8n/${unique}/${sanitizeFilename(source.filename)}`;
	const request: ApiRequest = {
		method: 'POST',
		path: FILES_PATH,
		space,
		content: multipart(source, path, `n8n-${hashOf([progress.id, 'boundary'])}`),
		timeoutMs: RUN_LIMITS.replyMs + Math.ceil(source.sizeBytes / SLOWEST_BYTES_PER_MS),
	};
	return client.write(request, isStoredFile, progress).catch((problem: Problem) => {
		if (problem.facts.code !== 'storage_file.path_exists') throw problem;
		throw problem.reworded(
			`BCTRL already has a file at ${quote(path)}`,
			"It overwrites none. Choose another 'Path', or leave it out for one that is always free",
		);
	});
}

/** Written out here, as n8n takes a form only from a library that shipped code may not import. */
function multipart(source: Source, path: string, boundary: string): Content {
	const { filename, contentType, sizeBytes } = source;
	const part = (name: string) => `--${boundary}\r\nContent-Disposition: form-data; name="${name}"`;
	const type = MEDIA_TYPE.test(contentType) ? contentType : 'application/octet-stream';
	const nameInHeader = filename.replace(/["\\\p{Cc}]/gu, encodeURIComponent);
	const head = Buffer.from(
		`${part('filename')}\r\n\r\n${filename}\r\n` +
			`${part('path')}\r\n\r\n${path}\r\n` +
			`${part('file')}; filename="${nameInHeader}"\r\nContent-Type: ${type}\r\n\r\n`,
	);
	const tail = Buffer.from(`\r\n--${boundary}--\r\n`);
	return {
		type: `multipart/form-data; boundary=${boundary}`,
		length: head.length + sizeBytes + tail.length,
		identity: hashOf([path, filename, type, sizeBytes]),
		async open() {
			const bytes = await source.open();
			return Buffer.isBuffer(bytes)
				? Buffer.concat([head, bytes, tail])
				: streamOver(bytes, between(head, bytes, tail));
		},
	};
}

async function* between(head: Buffer, bytes: Stream, tail: Buffer): AsyncGenerator<Buffer> {
	yield head;
	yield* bytes;
	yield tail;
}
