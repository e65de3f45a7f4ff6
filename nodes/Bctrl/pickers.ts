import type {
	ILoadOptionsFunctions,
	INodeListSearchItems,
	INodeListSearchResult,
	ResourceMapperFields,
} from 'n8n-workflow';

import { Client } from './http/client';
import { pages, type List } from './http/pager';
import { isLive, spaceList } from './resources/space/routes';
import { toolList } from './resources/tool/reader';
import { Tools } from './resources/tool/writer';
import { implementationOf, objectWith } from './http/request';
import { requireFeature, type Feature } from './http/versions';
import { identifier } from './parse/scalars';
import { Values } from './form/values';
import { readSpace, readTarget, toolField } from './locators';
import { explained } from './problem';
import { mapperFields } from './form/mapperFields';

/** The editor asks for more only when its list scrolls, so one answer has to fill it. */
const ENOUGH_TO_SCROLL = 20;

interface Picker<T> {
	needs?: Feature;
	list(space?: string): List<T>;
	/** The row for an entry, or nothing to leave it out. */
	row(entry: T): INodeListSearchItems | false;
}

const currentValues = (context: ILoadOptionsFunctions): Values =>
	new Values(context.getCurrentNodeParameters() ?? {});

/** BCTRL's lists cannot be searched, so a picker pages through them until it has enough matches. */
function picker<T>(source: Picker<T>) {
	return async function (
		this: ILoadOptionsFunctions,
		filter = '',
		cursor?: string,
	): Promise<INodeListSearchResult> {
		return await explained(this.getNode(), async () => {
			const client = await Client.open(this);
			if (source.needs) requireFeature(client.version, source.needs);
			const words = filter.trim().toLowerCase();
			const results: INodeListSearchItems[] = [];
			for await (const page of pages(client, source.list(readSpace(currentValues(this))), cursor)) {
				for (const row of page.data.map(source.row)) {
					if (row && (row.name.toLowerCase().includes(words) || row.value === filter.trim())) {
						results.push(row);
					}
				}
				if (results.length >= ENOUGH_TO_SCROLL) {
					return { results, paginationToken: page.nextCursor ?? undefined };
				}
			}
			return { results };
		});
	};
}

export const searchSpaces = picker({
	list: () => spaceList,
	row: (space) => isLive(space) && { name: space.name, value: space.id },
});

export const searchTools = picker({
	list: toolList,
	row: (tool) => ({
		name: implementationOf(tool).type === 'builtin' ? `${tool.name} (built-in)` : tool.name,
		value: tool.id,
	}),
});

export const searchSecrets = picker({
	needs: 'a list of secrets',
	list: (space) => ({
		path: '/v1/secrets',
		space,
		query: { type: 'value' },
		isEntry: objectWith<{ path: string }>('path'),
	}),
	row: ({ path }) => ({ name: path, value: path }),
});

export const searchBrowsers = picker({
	needs: 'tool calls',
	list: (space) => ({
		path: '/v1/browsers',
		space,
		query: { status: 'running' },
		isEntry: objectWith<{ id: string; name: string | null }>('id'),
	}),
	// Nothing else of a browser may leave here: its connection URLs give control of it.
	row: ({ id, name }) => ({ name: name || id, value: id }),
});

export async function getInputFields(this: ILoadOptionsFunctions): Promise<ResourceMapperFields> {
	return await explained(this.getNode(), async () => {
		const values = currentValues(this);
		if (!values.optional(toolField, identifier)) {
			return { fields: [], emptyFieldsNotice: 'Choose a tool to see its input fields' };
		}
		const client = await Client.open(this);
		requireFeature(client.version, 'tool calls');
		const { inputSchema } = await new Tools(client).get(readTarget(values));
		return {
			fields: mapperFields(inputSchema),
			emptyFieldsNotice: "This tool names no input fields. To send any, set 'Input Mode' to JSON.",
		};
	});
}
