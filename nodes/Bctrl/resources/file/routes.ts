import type { BinaryHelperFunctions, IBinaryData } from 'n8n-workflow';

import { locator, picker } from '../../form/picker';
import type { Client } from '../../http/client';
import type { Destination } from '../../http/download';
import type { List } from '../../http/pager';
import { objectWith } from '../../http/request';
import { adding, ifMissing } from '../../problem';
import type { Address } from '../../run/reference';
import { readSpace } from '../space/locator';

/** What BCTRL says of a file's content. */
export type FileFacts = { filename: string; contentType: string; sizeBytes: number };

export type StoredFile = FileFacts & { id: string; path: string };

export const FILES_PATH = '/v1/files';

/** Each takes memory, and in queue mode n8n holds the whole file while it stores it. */
export const TRANSFERS_AT_ONCE = 64;

export const isStoredFile = objectWith<StoredFile>('id', 'filename');

export const fileList = (space: string): List<StoredFile> => ({
	path: FILES_PATH,
	space,
	isEntry: isStoredFile,
});

const filePath = (id: string): string => `${FILES_PATH}/${encodeURIComponent(id)}`;

export async function readFile(client: Client, { space, ref: id }: Address): Promise<StoredFile> {
	return client
		.read({ path: filePath(id), space }, isStoredFile)
		.catch(
			ifMissing(
				`There is no file with the ID "${id}"`,
				"Check 'File', and that 'Space' is the one that holds it",
			),
		);
}

/** n8n would keep only what follows the last slash, which other files may share. */
const withoutFolders = (name: string): string => name.replaceAll('/', '_');

/** Streams a file into n8n's storage. The reply gives no name or type, so they come from `facts`. */
export async function downloadFile(
	client: Client,
	helpers: BinaryHelperFunctions,
	{ space, ref: id }: Address,
	facts: FileFacts | Promise<FileFacts>,
): Promise<IBinaryData> {
	const destination = Promise.resolve(facts).then(
		({ filename, contentType, sizeBytes }): Destination<IBinaryData> => ({
			size: sizeBytes,
			save: async (bytes) =>
				helpers.prepareBinaryData(bytes, withoutFolders(filename), contentType),
		}),
	);
	const saving = client.download({ path: `${filePath(id)}/content`, space }, destination);
	// When both fail, the facts' failure says more.
	await Promise.allSettled([destination, saving]);
	await destination;
	return saving.catch(adding('', { fileId: id }));
}

export const fileField = locator(
	{ displayName: 'File', name: 'fileId', required: true },
	'searchFiles',
	{ id: 'e.g. file_u3fQ…' },
);

export const searchFiles = picker({
	takesSearch: true,
	list: async (values, client) => fileList(await readSpace(values, client)),
	row: ({ id, filename, path }) => ({ name: `${filename} (${path})`, value: id }),
});
