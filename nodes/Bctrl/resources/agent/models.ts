import { locator, picker } from '../../form/picker';
import { objectWith } from '../../http/request';

type Model = { id: string; displayName?: string; status?: string };

export const modelField = locator(
	{ displayName: 'Model', name: 'model', required: true },
	'searchModels',
	{ id: 'e.g. provider/model' },
);

export const searchModels = picker({
	list: () => ({ path: '/v1/ai/models', isEntry: objectWith<Model>('id') }),
	row: ({ id, displayName = id, status }) => ({
		name: status ? `${displayName} (${status})` : displayName,
		value: id,
	}),
});
