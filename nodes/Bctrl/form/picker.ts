import type {
	ILoadOptionsFunctions,
	INodeListSearchItems,
	INodeListSearchResult,
	INodeProperties,
	INodePropertyMode,
	JsonObject,
} from 'n8n-workflow';

import { Client } from '../http/client';
import { readFromBothEnds, type List } from '../http/pager';
import { objectWith } from '../http/request';
import { EDITOR_LIMITS } from '../http/retries';
import { identifier } from '../parse/scalars';
import { adding, explained } from '../problem';
import { editorValues, type Field, type Values } from './values';

/** The editor asks for more only when its list scrolls, so one answer has to fill it. */
const ENOUGH_TO_SCROLL = 20;

/** As much of a search as `q` takes. BCTRL does not say that `q` finds an ID, so none is sent. */
const SEARCH_WORDS = /^(?![a-z]+_u[\w-]{22}$).{1,120}/u;

const MODE_LABELS = { list: 'From List', id: 'By ID', name: 'By Name' };

/**
 * A field for one of BCTRL's objects, with a mode for each placeholder. Its list reloads by itself when Space
 * changes. Naming Space in `loadOptionsDependsOn` would erase it whenever an expression there gets a result.
 */
export function locator(
	field: Pick<INodeProperties, 'displayName' | 'name' | 'required' | 'description' | 'hint'>,
	searchListMethod: string,
	placeholders: { list?: string; id: string; name?: string },
): Field<'target'> {
	const mode = ([name, placeholder]: [string, string | undefined]): INodePropertyMode => ({
		displayName: MODE_LABELS[name as keyof typeof MODE_LABELS],
		name,
		placeholder,
		...(name === 'list'
			? { type: 'list', typeOptions: { searchListMethod, searchable: true } }
			: { type: 'string' }),
	});
	const modes = Object.entries({ list: undefined, ...placeholders }).map(mode);
	const empty = { mode: 'list', value: '' };
	return { ...field, type: 'resourceLocator', kind: 'target', default: empty, modes };
}

export const subaccountField = locator(
	{
		displayName: 'Subaccount',
		name: 'subaccount',
		description: 'The subaccount that an organization key acts in',
	},
	'searchSubaccounts',
	{ id: 'Its ID' },
);

/** The client for the option Subaccount, if that is filled in. */
export const inChosenSubaccount = (client: Client, { options }: Values): Client =>
	client.inSubaccount(options.optional(subaccountField, identifier));

/** Answers a question of the editor's, quickly, and with the whole of a failure in its message. */
export async function forEditor<T>(
	context: ILoadOptionsFunctions,
	answer: (values: Values, client: Client) => Promise<T>,
	isOfOrganization = false,
): Promise<T> {
	return explained(context.getNode(), async () => {
		const client = await Client.open(context, EDITOR_LIMITS).catch(
			adding('If the credential has an expression, choose By Name'),
		);
		const values = editorValues(context);
		return answer(values, isOfOrganization ? client : inChosenSubaccount(client, values));
	});
}

interface Picker<T> {
	/** BCTRL can search this list, by `q`. */
	takesSearch?: boolean;
	/** The list is not that of the chosen subaccount. */
	isOfOrganization?: boolean;
	list(values: Values, client: Client): List<T> | Promise<List<T>>;
	/** The row for an entry, or false to leave it out. */
	row(entry: T, values: Values): INodeListSearchItems | false;
}

/** Pages through a list until it has enough matches. */
export function picker<T>(source: Picker<T>) {
	return async function (this: ILoadOptionsFunctions, filter = '', cursor?: string) {
		const search = async (values: Values, client: Client): Promise<INodeListSearchResult> => {
			const typed = filter.trim();
			const matches = (row: INodeListSearchItems | false): row is INodeListSearchItems =>
				row && (row.name.toLowerCase().includes(typed.toLowerCase()) || row.value === typed);
			const rowsOf = (entries: T[]) =>
				entries.map((entry) => source.row(entry, values)).filter(matches);

			const list = await source.list(values, client);
			const q = source.takesSearch && SEARCH_WORDS.exec(typed)?.[0];
			const results: INodeListSearchItems[] = [];
			const read = await readFromBothEnds(
				client,
				q ? { ...list, query: { ...list.query, q } } : list,
				{
					cursor,
					goesOn: (fromNewest) => results.push(...rowsOf(fromNewest)) < ENOUGH_TO_SCROLL,
				},
			);
			if (read.isComplete) return { results: rowsOf(read.entries) };
			return { results, paginationToken: read.cursor };
		};
		return forEditor(this, search, source.isOfOrganization);
	};
}

export type Subaccount = { id: string; name: string; externalId?: string; limits?: JsonObject };

export const subaccountList: List<Subaccount> = {
	path: '/v1/subaccounts',
	query: { status: 'active' },
	isEntry: objectWith('id', 'name'),
};

export const searchSubaccounts = picker({
	isOfOrganization: true,
	list: () => subaccountList,
	row: ({ id, name }) => ({ name, value: id }),
});
