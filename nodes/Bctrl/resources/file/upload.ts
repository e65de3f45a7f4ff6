import { sanitizeFilename } from 'n8n-workflow';
import type { INodeProperties } from 'n8n-workflow';

import { perClient } from '../../http/client';
import { quote, trimmed, upTo, type Parser } from '../../parse/scalars';
import { Problem } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { readSpace } from '../space/locator';
import { TRANSFERS_AT_ONCE } from './routes';
import { binaryOf, sourceOf } from './source';
import { uploadFile } from './uploadFile';

const inputField: INodeProperties = {
	displayName: 'Input Binary Field',
	name: 'binaryPropertyName',
	type: 'string',
	required: true,
	default: 'data',
	hint: 'The name of the input binary field that holds the file',
};

const pathField: INodeProperties = {
	displayName: 'Path',
	name: 'path',
	type: 'string',
	default: '',
	placeholder: 'e.g. invoices/march.pdf',
	description:
		"Where the file goes in the Space. After a final / the file's name is added. Without a path, each file gets a folder of its own.",
};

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

/** The first item that wants each path. */
const claimOf = perClient((_client, _space: string, _path: string): { index?: number } => ({}));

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
		const { values, index, client, context } = item;
		const data = values.read(inputField, binaryOf(item));
		const source = await sourceOf(context, data);
		const path = values.options.optional(pathField, pathFor(source.filename));
		const wanted = { space: await readSpace(values, client), source, path };
		const first = path ? (claimOf(client, wanted.space, path).index ??= index) : index;
		if (first !== index) throw pathTaken(String(path), first);
		return {
			wants: wanted,
			run: async (progress) => ({ json: { file: await uploadFile(client, wanted, progress) } }),
		};
	}),
};

const pathTaken = (path: string, item: number): Problem =>
	new Problem(
		`'Path' is ${quote(path)}, as it is for item ${item}`,
		'Give each file a path of its own, or leave the path out',
	);
