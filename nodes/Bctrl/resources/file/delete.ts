import { isDeletion } from '../../http/request';
import { eachItem, type Operation } from '../../run/operation';
import { idOf } from '../../run/reference';
import { readChosenSpace } from '../space/locator';
import { fileField } from './locator';
import { filePath, ifNoFile } from './routes';

export const remove: Operation = {
	resource: 'file',
	entry: {
		name: 'Delete',
		value: 'delete',
		action: 'Delete file',
		description: 'Delete a file from BCTRL for good',
	},
	fields: [fileField],
	plan: eachItem(async ({ values, client }) => {
		const id = values.read(fileField, idOf('file'));
		const space = await readChosenSpace(values, client);
		return {
			changes: id,
			sends: id,
			async run(progress) {
				const request = { method: 'DELETE', path: filePath(id), space } as const;
				if (!progress.resultId)
					await client.write(request, isDeletion, progress).catch(ifNoFile(id));
				return { json: { deleted: true, id } };
			},
		};
	}),
};
