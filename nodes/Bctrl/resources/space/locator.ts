import { locator, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import type { Client } from '../../http/client';
import { IDENTITY_PATH } from '../../http/connection';
import { objectWith } from '../../http/request';
import { BoundedMap } from '../../memo';
import { nameOrId } from '../../parse/scalars';
import { hasStatus, Problem, quote, unlessThrown } from '../../problem';
import { findIn, type Catalog } from '../../run/byName';
import type { Item } from '../../run/operation';
import { isIdOf, type Reference } from '../../run/reference';

export type Space = {
	id: string;
	name: string;
	status?: string;
	isDefault?: boolean;
	environment?: { secrets?: { allow?: string[] } };
};

export const isLive = ({ status = 'active' }: Space): boolean => status === 'active';

export const spaceList: Catalog<Space> = {
	path: '/v1/spaces',
	isEntry: objectWith('id', 'name'),
	key: 'name',
	matches: isLive,
};

export const spaceField = locator(
	{
		displayName: 'Space',
		name: 'space',
		description: "Leave empty for the API key's default Space",
	},
	'searchSpaces',
	{ list: 'Default Space', id: 'e.g. sp_u3fQ…', name: 'e.g. production' },
);

export const searchSpaces = picker({
	list: () => spaceList,
	row: (space) => isLive(space) && { name: space.name, value: space.id },
});

export const spaceRef = nameOrId(200);

/** The ID of the Space that the form names, if it names one. Enough for a request by ID. */
export async function readChosenSpace(values: Values, client: Client): Promise<string | undefined> {
	const ref = values.optional(spaceField, spaceRef);
	return !ref || isIdOf('sp', ref) ? ref : findId(client, ref);
}

/** The ID of the chosen Space, or else of the default one. Without one, BCTRL may look in all. */
export async function readSpace(values: Values, client: Client): Promise<string> {
	return (await readChosenSpace(values, client)) ?? (await defaultSpaceId(client));
}

/** What a locator names, in the form's Space. A name works wherever an ID does. */
export async function locate(
	values: Values,
	client: Client,
	idPrefix: string,
	ref: string,
	isName = !isIdOf(idPrefix, ref),
): Promise<Reference> {
	const space = await (isName ? readSpace : readChosenSpace)(values, client);
	return { space, ref, isName };
}

/** Only for people to read, so the ID will do if the key may not list Spaces. */
export async function spaceName(client: Client, id: string): Promise<string> {
	return (await findIn(client, spaceList, id).catch(() => undefined))?.name ?? id;
}

/** How a message or a summary tells one customer from another. */
export function placeText({ connection }: Client, space?: string): string {
	const parts = Object.entries({ Space: space, subaccount: connection.subaccountId });
	return parts.flatMap(([kind, name]) => (name ? `the ${kind} ${quote(name)}` : [])).join(' of ');
}

export async function placeOf({ values, client }: Item): Promise<string> {
	const ref = unlessThrown(() => values.optional(spaceField, spaceRef));
	return placeText(client, ref && isIdOf('sp', ref) ? await spaceName(client, ref) : ref);
}

async function findId(client: Client, name: string): Promise<string | undefined> {
	const space = await findIn(client, spaceList, name).catch((error: unknown) => {
		// A key that may not list Spaces can still name one in the header.
		if (hasStatus(error, 403) && /^[ -~]+$/.test(name)) return { id: name };
		throw error;
	});
	if (space || name === 'default') return space?.id;
	throw new Problem(
		`'Space' is ${quote(name)}, and there is no Space of that name`,
		'Check its spelling and letter case, or pick one from the list',
	);
}

type Scope = { defaultSpaceId?: string | null };
type Identity = Scope & { organizationId: string; effectiveScope?: Scope };

const REMEMBERED_MS = 5 * 60_000;

/** By account. Kept across runs, as nearly every run would start with a request for it. */
const defaultSpaces = new BoundedMap<string, { id: string; until: number }>(10_000);

export const defaultSpaceId = async (client: Client): Promise<string> =>
	client.once(findDefaultSpace);

async function findDefaultSpace(client: Client): Promise<string> {
	const known = defaultSpaces.get(client.account);
	if (known && known.until > Date.now()) return known.id;

	const identity = await client.read(
		{ path: IDENTITY_PATH },
		objectWith<Identity>('organizationId'),
	);
	const id = (identity.effectiveScope ?? identity).defaultSpaceId;
	if (!id)
		throw new Problem("'Space' is empty, and the API key has no default Space", 'Pick a Space');
	defaultSpaces.set(client.account, { id, until: Date.now() + REMEMBERED_MS });
	return id;
}
