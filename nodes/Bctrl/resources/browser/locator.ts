import { locator, picker } from '../../form/picker';
import type { Field, Values } from '../../form/values';
import type { Client } from '../../http/client';
import { nameOrId } from '../../parse/scalars';
import type { Address } from '../../run/reference';
import { locate, readSpace } from '../space/locator';
import { isTemporary } from './lifeCycle';
import { browserList, readBrowser } from './routes';

export const browserField = (description: string, whenEmpty?: string): Field =>
	locator({ displayName: 'Browser', name: 'browser', description }, 'searchBrowsers', {
		list: whenEmpty,
		id: 'e.g. br_u3fQ…',
		name: 'e.g. checkout',
	});

/** An earlier node may start an idle saved browser, but a temporary one is of use only while it runs. */
export const searchBrowsers = picker({
	takesSearch: true,
	list: async (values, client) => browserList(await readSpace(values, client)),
	row: (each) =>
		(!isTemporary(each) || each.status === 'running') && {
			name: each.name || each.id,
			value: each.id,
		},
});

export const browserRef = nameOrId(120);

/** The browser of this ID or name in the form's Space, by its ID. */
export async function locateBrowser(ref: string, values: Values, client: Client): Promise<Address> {
	const { space, isName } = await locate(values, client, 'br', ref);
	return { space, ref: isName ? (await client.once(readBrowser, { space, ref })).id : ref };
}
