import type { INodeProperties } from 'n8n-workflow';

import { flag, wholeNumber } from '../parse/scalars';
import type { Values } from './values';

const returnAll: INodeProperties = {
	displayName: 'Return All',
	name: 'returnAll',
	type: 'boolean',
	default: false,
	description: 'Whether to return all results or only up to a given limit',
};

const limit: INodeProperties = {
	displayName: 'Limit',
	name: 'limit',
	type: 'number',
	typeOptions: { minValue: 1 },
	displayOptions: { show: { returnAll: [false] } },
	default: 50,
	description: 'Max number of results to return',
};

export const filtersField: INodeProperties = {
	displayName: 'Filters',
	name: 'filters',
	type: 'collection',
	placeholder: 'Add Filter',
	default: {},
};

export const limitFields = [returnAll, limit];

export const readLimit = (values: Values): number =>
	values.optional(returnAll, flag) ? Infinity : values.read(limit, wholeNumber(1));
