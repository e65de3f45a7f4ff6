import type { INodeProperties } from 'n8n-workflow';

import { fromList, picker } from '../../form/picker';
import { objectWith } from '../../http/request';
import { identifier, quote, type Parser } from '../../parse/scalars';
import { Problem } from '../../problem';
import { isIdOf, type Kind } from '../../run/reference';
import { readSpace } from '../space/locator';

const browserKind: Kind = { idPrefix: 'br' };

export const browserField: INodeProperties = {
	displayName: 'Browser',
	name: 'browser',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	description: 'The running browser that the tool acts on, if it needs one',
	modes: [
		fromList('searchBrowsers'),
		{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. br_u3fQ…' },
	],
};

export const searchBrowsers = picker({
	noun: 'browsers',
	list: async (values, client) => ({
		path: '/v1/browsers',
		space: await readSpace(values, client),
		query: { status: 'running' },
		isEntry: objectWith<{ id: string; name: string | null }>('id'),
	}),
	// Nothing else of a browser may leave here: its connection URLs give control of it.
	row: ({ id, name }) => ({ name: name || id, value: id }),
});

export const browserId: Parser<string> = (value) => {
	const id = identifier(value);
	if (isIdOf(browserKind, id)) return id;
	throw new Problem(
		`cannot be ${quote(id)}`,
		'Pick a browser, or enter its whole ID, which starts with "br_u"',
	);
};
