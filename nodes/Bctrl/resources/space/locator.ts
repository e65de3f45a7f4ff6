import { locator, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import { perClient, type Client } from '../../http/client';
import { collect, type List } from '../../http/pager';
import { objectWith } from '../../http/request';
import { identifier, quote } from '../../parse/scalars';
import { hasStatus, Problem } from '../../problem';
import { isIdOf, type Reference } from '../../run/reference';
import { defaultSpaceId } from './defaultSpace';

type Space = { id: string; name: string; status?: string };

export const spaceList: List<Space> = { path: '/v1/spaces', isEntry: objectWith('id', 'name') };

export const isLive = ({ status = 'active' }: Space): boolean => status === 'active';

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

/** The ID of the Space that the form names, if it names one. Enough for a request by ID. */
export async function readChosenSpace(values: Values, client: Client): Promise<string | undefined> {
	const ref = values.optional(spaceField, identifier);
	return !ref || isIdOf('sp', ref) ? ref : await findId(client, ref);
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

const findId = perClient(async (client, name: string): Promise<string | undefined> => {
	const isMatch = (space: Space): boolean =>
		isLive(space) && (space.id === name || space.name.normalize() === name.normalize());
	const [space] = await collect(client, spaceList, 1, isMatch).catch((error: unknown) => {
		// A key that may not list Spaces can still name one in the header.
		if (hasStatus(error, 403) && /^[ -~]+$/.test(name)) return [{ id: name }];
		throw error;
	});
	if (space || name === 'default') return space?.id;
	throw new Problem(
		`'Space' is ${quote(name)}, and there is no Space of that name`,
		'Check its spelling and letter case, or pick one from the list',
	);
});
