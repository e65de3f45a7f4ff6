import type { List } from '../../http/pager';
import { objectWith } from '../../http/request';

export type Space = { id: string; name: string; status?: string };

export const spaceList: List<Space> = { path: '/v1/spaces', isEntry: objectWith('id', 'name') };

export const isLive = ({ status = 'active' }: Space): boolean => status === 'active';
