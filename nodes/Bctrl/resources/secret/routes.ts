import type { IDataObject } from 'n8n-workflow';

import type { List } from '../../http/pager';
import { objectWith } from '../../http/request';

export type Secret = { id: string; path: string; type: string; version?: number };

export const secretList = (query: IDataObject, space?: string): List<Secret> => ({
	path: '/v1/secrets',
	space,
	query,
	isEntry: objectWith('id', 'path', 'type'),
});
