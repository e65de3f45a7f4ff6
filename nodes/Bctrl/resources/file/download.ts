import type { IBinaryData, IDataObject } from 'n8n-workflow';

import { setting } from '../../form/fields';
import { trimmed } from '../../parse/scalars';
import { eachItem, type Item, type Operation } from '../../run/operation';
import { idOf } from '../../run/reference';
import { readChosenSpace } from '../space/locator';
import { downloadFile, fileField, readFile, TRANSFERS_AT_ONCE, type FileFacts } from './routes';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml)\b/i;
const MOST_BYTES_FOR_MODEL = 100_000;

const outputField = setting('Put Output File in Field', 'binaryPropertyName', {
	required: true,
	default: 'data',
	hint: 'The name of the output binary field to put the file in',
});

export const download: Operation = {
	resource: 'file',
	entry: {
		name: 'Download',
		value: 'download',
		action: 'Download file',
		description: 'Fetch a file from BCTRL, with its name and type',
	},
	fields: [fileField, outputField],
	concurrency: TRANSFERS_AT_ONCE,
	plan: eachItem(async (item) => {
		const { values, client, context } = item;
		const ref = values.read(fileField, idOf('file'));
		const field = values.read(outputField, trimmed);
		const address = { ref, space: await readChosenSpace(values, client) };
		return {
			async run() {
				const reading = readFile(client, address);
				const data = await downloadFile(client, context.helpers, address, reading);
				const file = await reading;
				return {
					json: { file },
					binary: { ...item.binary, [field]: data },
					inPlaceOfBinary: () => asText(item, file, data),
				};
			},
		};
	}),
};

async function asText(
	{ context, index }: Item,
	{ contentType, sizeBytes }: FileFacts,
	data: IBinaryData,
): Promise<IDataObject> {
	if (!TEXT_TYPE.test(contentType) || sizeBytes > MOST_BYTES_FOR_MODEL) {
		return { warning: `Only a text file of up to ${MOST_BYTES_FOR_MODEL} bytes can be shown` };
	}
	const bytes = await context.helpers.getBinaryDataBuffer(index, data);
	return { text: bytes.toString() };
}
