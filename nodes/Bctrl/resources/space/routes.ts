import { Problem } from '../../problem';
import type { Client } from '../../http/client';
import { collect, type List } from '../../http/pager';
import { objectWith } from '../../http/request';

export type Space = { id: string; name: string; status?: string };

export const spaceList: List<Space> = { path: '/v1/spaces', isEntry: objectWith('id', 'name') };

export const isLive = ({ status = 'active' }: Space): boolean => status === 'active';

export async function findSpaceId(client: Client, name: string): Promise<string> {
	const isMatch = (space: Space): boolean =>
		isLive(space) && space.name.normalize() === name.normalize();
	const [space] = await collect(client, spaceList, 1, isMatch);
	if (space) return space.id;
	throw new Problem(`There is no Space named "${name}"`, "Pick one from the list in 'Space'");
}
