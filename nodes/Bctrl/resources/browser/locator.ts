import type { INodeProperties } from 'n8n-workflow';

import { fromList, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import { perClient, type Client } from '../../http/client';
import { remembered } from '../../memo';
import { nameOrId } from '../../parse/scalars';
import type { Kind, Subject } from '../../run/reference';
import { locate, readSpace } from '../space/locator';
import { browserList, readBrowser, type Browser, type BrowserRef } from './routes';

const browserKind: Kind = { idPrefix: 'br' };

export function browserField(description: string, whenEmpty?: string): INodeProperties {
	const field: INodeProperties = {
		displayName: 'Browser',
		name: 'browser',
		type: 'resourceLocator',
		default: { mode: 'list', value: '' },
		modes: [
			{ ...fromList('searchBrowsers'), placeholder: whenEmpty },
			{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. br_u3fQ…' },
			{ displayName: 'By Name', name: 'name', type: 'string', placeholder: 'e.g. checkout' },
		],
	};
	return { ...field, description };
}

/** Idle browsers too, as an earlier node may start one. */
export const searchBrowsers = picker({
	takesSearch: true,
	list: async (values, client) => browserList(await readSpace(values, client)),
	row: ({ id, name }) => ({ name: name || id, value: id }),
});

export const browserRef = nameOrId(120);

const known = perClient(() => new Map<string, Promise<Browser>>());

/** Reads each browser once in a run, and fails for one that does not exist. */
export const existingBrowser = async (client: Client, which: BrowserRef): Promise<Browser> =>
	await remembered(known(client), `${which.space}/${which.ref}`, async () => {
		return await readBrowser(client, which);
	});

/** The browser of this ID or name in the form's Space, by its ID. */
export async function locateBrowser(ref: string, values: Values, client: Client): Promise<Subject> {
	const browser = await locate(values, client, browserKind, ref);
	if (!browser.isName) return browser;
	return { ...browser, ref: (await existingBrowser(client, browser)).id, isName: false };
}
