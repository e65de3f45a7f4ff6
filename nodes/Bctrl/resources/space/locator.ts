import type { INodeProperties } from 'n8n-workflow';

import { fromList, picker } from '../../form/picker';
import type { Values } from '../../form/values';
import { perClient, type Client } from '../../http/client';
import { collect } from '../../http/pager';
import { remembered } from '../../memo';
import { identifier, quote } from '../../parse/scalars';
import { hasStatus, Problem } from '../../problem';
import { isIdOf, type Kind, type Subject } from '../../run/reference';
import { defaultSpaceId } from './defaultSpace';
import { isLive, spaceKind, spaceList, type Space } from './routes';

export const spaceField: INodeProperties = {
	displayName: 'Space',
	name: 'space',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	description: "Leave empty for the API key's default Space",
	modes: [
		{ ...fromList('searchSpaces'), placeholder: 'Default Space' },
		{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. sp_u3fQ…' },
		{ displayName: 'By Name', name: 'name', type: 'string', placeholder: 'e.g. production' },
	],
};

export const searchSpaces = picker({
	list: () => spaceList,
	row: (space) => isLive(space) && { name: space.name, value: space.id },
});

const idsByName = perClient(() => new Map<string, Promise<string | undefined>>());

/** The ID of the Space that the form names, if it names one. Enough for a request by ID. */
export async function readChosenSpace(values: Values, client: Client): Promise<string | undefined> {
	const ref = values.optional(spaceField, identifier);
	if (!ref || isIdOf(spaceKind, ref)) return ref;
	return await remembered(idsByName(client), ref, async () => await findId(client, ref));
}

/** The ID of the chosen Space, or else of the default one. Without one, BCTRL may look in all. */
export async function readSpace(values: Values, client: Client): Promise<string> {
	return (await readChosenSpace(values, client)) ?? (await defaultSpaceId(client));
}

/** What a locator names, in the form's Space. A name works wherever an ID does. */
export async function locate(
	values: Values,
	client: Client,
	kind: Kind,
	ref: string,
	isName = !isIdOf(kind, ref),
): Promise<Subject> {
	const space = await (isName ? readSpace : readChosenSpace)(values, client);
	return { kind, space, ref, isName };
}

async function findId(client: Client, name: string): Promise<string | undefined> {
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
}
