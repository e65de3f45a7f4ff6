import { sanitizeFilename, type IBinaryData } from 'n8n-workflow';

import { setting, target } from '../../form/fields';
import { trimmed, upTo, type Parser } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import { eachItem, type Item, type Operation } from '../../run/operation';
import type { Output } from '../../run/output';
import { addressKey } from '../../run/reference';
import { readSpace } from '../space/locator';
import { TRANSFERS_AT_ONCE } from './routes';
import { binariesOf, sourceOf, uploadFile, type Upload } from './uploadFile';

const inputField = setting('Input Binary Field', 'binaryPropertyName', {
	required: true,
	default: 'data',
	hint: "The name of the input binary field that holds the file, or * for all of the item's files",
});

const pathField = target('Path', 'path', {
	placeholder: 'e.g. invoices/march.pdf',
	description:
		"Where the file goes in the Space. After a final / the file's name is added. Without a path, each file gets a folder of its own.",
});

const pathFor =
	(filename: string): Parser<string> =>
	(value) => {
		const typed = trimmed(value).replace(/\/$/, () => `/${sanitizeFilename(filename)}`);
		const parts = typed.split('/').filter(Boolean);
		if (parts[0] === '.') parts.shift();
		if (parts.length > 0 && !parts.some((part) => /^\.\.?$|[\\\p{Cc}]/u.test(part))) {
			return upTo(4096, trimmed)(parts.join('/'));
		}
		throw new Problem(
			`cannot be ${quote(value)}`,
			'Put / between folders, and leave out ".", "..", backslashes and line breaks',
		);
	};

export const upload: Operation = {
	resource: 'file',
	entry: {
		name: 'Upload',
		value: 'upload',
		action: 'Upload file',
		description: 'Store a file in BCTRL, for agents and tools to use',
	},
	fields: [inputField],
	options: [pathField],
	concurrency: TRANSFERS_AT_ONCE,
	plan: eachItem(async (item) => {
		const binaries = item.values.read(inputField, binariesOf(item));
		const uploads = await Promise.all(binaries.map((data) => uploadOf(item, data)));
		return {
			claims: uploads
				.filter(({ path }) => path)
				.map(({ space, path = '' }) => ({
					key: addressKey(item.client, { space, ref: path }),
					label: `The path ${quote(path)}`,
					hint: "Give each file a path of its own, or leave 'Path' out",
				})),
			sends: uploads,
			async run(progress) {
				const outputs: Output[] = [];
				for (const [at, each] of uploads.entries()) {
					outputs.push({
						json: { file: await uploadFile(item.client, each, progress.step(`${at}`)) },
					});
				}
				// An item without files still goes on.
				return outputs.length > 0 ? outputs : { json: { file: null } };
			},
		};
	}),
};

async function uploadOf({ values, client, context }: Item, data: IBinaryData): Promise<Upload> {
	const source = await sourceOf(context, data);
	const path = values.options.optional(pathField, pathFor(source.filename));
	return { space: await readSpace(values, client), source, path };
}
