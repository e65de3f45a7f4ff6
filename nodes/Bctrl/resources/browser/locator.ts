import { locator, picker } from '../../form/picker';
import type { Field, Values } from '../../form/values';
import { perClient, type Client } from '../../http/client';
import { nameOrId } from '../../parse/scalars';
import type { Address } from '../../run/reference';
import { locate, readSpace } from '../space/locator';
import { isTemporary } from './lifecycles';
import { browserList, readBrowser } from './routes';

export const browserField = (description: string, whenEmpty?: string): Field =>
	locator({ displayName: 'Browser', name: 'browser', description }, 'searchBrowsers', {
		list: whenEmpty,
		id: 'e.g. br_u3fQ…',
		name: 'e.g. checkout',
	});

/** The saved browsers. Idle ones too, as an earlier node may start one. */
export const searchBrowsers = picker({
	takesSearch: true,
	list: async (values, client) => browserList(await readSpace(values, client)),
	row: (each) => !isTemporary(each) && { name: each.name || each.id, value: each.id },
});

export const browserRef = nameOrId(120);

/** Reads each browser once in a run, and fails for one that does not exist. */
export const existingBrowser = perClient(readBrowser);

/** The browser of this ID or name in the form's Space, by its ID. */
export async function locateBrowser(ref: string, values: Values, client: Client): Promise<Address> {
	const { space, isName } = await locate(values, client, 'br', ref);
	return { space, ref: isName ? (await existingBrowser(client, { space, ref })).id : ref };
}
