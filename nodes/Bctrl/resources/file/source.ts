import { dedupe, isBinaryValue } from 'n8n-workflow';
import type { IBinaryData, IExecuteFunctions } from 'n8n-workflow';

import type { Stream } from '../../http/request';
import { isObject } from '../../json';
import { entriesOf, quote, trimmed, type Parser } from '../../parse/scalars';
import { Problem, unlessThrown } from '../../problem';
import type { Item } from '../../run/operation';
import type { FileFacts } from './routes';

const LONGEST_NAME = 255;
const CHUNK_BYTES = 1024 * 1024;

/** A file in n8n that is to be uploaded. */
export interface Source extends FileFacts {
	open(): Promise<Buffer | Stream>;
}

/** Takes names of the item's binary fields, * for all of them, or binary data from an expression. */
export const binariesOf =
	(item: Item): Parser<IBinaryData[]> =>
	(value) => {
		const own = item.binary ?? {};
		const isOne = isBinaryValue(value) || (typeof value === 'string' && Object.hasOwn(own, value));
		const given = isOne ? [value] : isObject(value) ? filesIn(value) : entriesOf(value);
		const fields = given.flatMap((each) => (each === '*' ? Object.keys(own) : [each]));
		return dedupe(fields).map((field) => binaryOf(item, field));
	};

/** $binary may lack the files' content, and then only their names are of use. */
const filesIn = (binary: object): unknown[] =>
	Object.entries(binary).map(([name, data]) => (isBinaryValue(data) ? data : name));

function binaryOf({ context, index, binary = {} }: Item, value: unknown): IBinaryData {
	const field = isBinaryValue(value) ? (value as IBinaryData) : trimmed(value);
	const data = unlessThrown(() => context.helpers.assertBinaryData(index, field));
	if (!data || !isBinaryValue(data)) throw noSuchField(field, Object.keys(binary));
	if ([...(data.fileName ?? '')].length <= LONGEST_NAME) return data;
	throw new Problem(
		`holds a file whose name is longer than ${LONGEST_NAME} characters`,
		'Give the file a shorter name',
	);
}

const noSuchField = (field: unknown, fields: string[]): Problem =>
	new Problem(
		`is ${quote(field)}, and the item has no binary field of that name`,
		fields.length > 0
			? `It has: ${fields.join(', ')}. For all of an item's files, enter *`
			: 'It has no files at all. Check that the node before this one gives the file. For whatever files an item has, enter *',
	);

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
				? await helpers.getBinaryStream(id).then(helpers.binaryToBuffer).catch(lost)
				: await helpers.getBinaryStream(id, CHUNK_BYTES).catch(lost);
		},
	};
}
