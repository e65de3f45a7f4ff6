import type { IDataObject, INodeProperties } from 'n8n-workflow';

import { setting, toggle } from '../form/fields';
import { collection, type Field, type Values } from '../form/values';
import { collect, type List } from '../http/pager';
import { flag, wholeNumber } from '../parse/scalars';
import { eachItem, type Item, type Operation } from './operation';

const returnAll = toggle(
	'Return All',
	'returnAll',
	'Whether to return all results or only up to a given limit',
);

const limit = setting('Limit', 'limit', {
	type: 'number',
	typeOptions: { minValue: 1 },
	displayOptions: { show: { returnAll: [false] } },
	default: 50,
	description: 'Max number of results to return',
});

const filtersField = collection('Filters', 'filters', 'Filter');

interface Listing<T> {
	list: List<T>;
	/** For a filter that BCTRL lacks. */
	matches?(entry: T): boolean;
	/** How an entry is shown, if not as it is under the resource's `key`. */
	jsonOf?(entry: T): IDataObject | Promise<IDataObject>;
}

interface GetMany<T> {
	resource: string;
	key?: string;
	plural: string;
	description: string;
	fields?: INodeProperties[];
	filters?: Array<Field<'target'>>;
	read(item: Item, filters: Values): Promise<Listing<T>>;
}

export function listOperation<T extends IDataObject>(getMany: GetMany<T>): Operation {
	const { resource, key = resource, plural, description, fields = [], filters, read } = getMany;
	const filterFields = filters ? [{ ...filtersField, options: filters }] : [];
	return {
		resource,
		entry: { name: 'Get Many', value: 'getAll', action: `Get many ${plural}`, description },
		fields: [returnAll, limit, ...fields, ...filterFields],
		mayFollowDryRun: true,
		plan: eachItem(async (item) => {
			const { values, client } = item;
			const most = values.optional(returnAll, flag) ? Infinity : values.read(limit, wholeNumber(1));
			const { list, matches, jsonOf } = await read(item, values.group(filtersField));
			return {
				async run() {
					const entries = await collect(client, list, most, matches);
					return Promise.all(
						entries.map(async (entry) => ({ json: (await jsonOf?.(entry)) ?? { [key]: entry } })),
					);
				},
			};
		}),
	};
}
