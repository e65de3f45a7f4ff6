import { sanitizeFilename } from 'n8n-workflow';

import type { Client } from '../../http/client';
import type { ApiRequest, Content, Stream } from '../../http/request';
import { RUN_LIMITS } from '../../http/retries';
import { streamOver } from '../../http/streams';
import { hashOf } from '../../json';
import { quote } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Progress } from '../../run/progress';
import { FILES_PATH, isStoredFile, readFile, type StoredFile } from './routes';
import type { Source } from './source';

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
	if (progress.resultId) return await readFile(client, { space, ref: progress.resultId });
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
	return await client.write(request, isStoredFile, progress).catch((error: unknown) => {
		throw explain(Problem.from(error), source, path);
	});
}

function explain(problem: Problem, { filename, sizeBytes }: Source, path: string): Problem {
	const { code, httpStatus } = problem.facts;
	if (code === 'storage_file.path_exists') {
		return problem.reworded(
			`BCTRL already has a file at ${quote(path)}`,
			"It overwrites none. Choose another 'Path', or leave it out for one that is always free",
		);
	}
	if (code !== 'storage_file.too_large' && httpStatus !== 413) return problem;
	const message = `The file ${quote(filename)} is too large, at ${sizeBytes} bytes`;
	return new Problem(message, 'Split or compress it', problem.facts);
}

/** Written out here, as n8n takes a form only from a library that shipped code may not import. */
function multipart(source: Source, path: string, boundary: string): Content {
	const { filename, contentType, sizeBytes } = source;
	const part = (name: string): string =>
		`--${boundary}\r\nContent-Disposition: form-data; name="${name}"`;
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
