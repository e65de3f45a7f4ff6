import type { ApiVersion } from '../../http/connection';
import type { List } from '../../http/pager';
import type { ApiRequest } from '../../http/request';
import { isBuiltIn, isTool, type Tool } from './types';

const ROOT = '/v1/tools';

export const toolPath = (ref: string): string => `${ROOT}/${encodeURIComponent(ref)}`;

/** The key under `implementation` that names the signing secret. */
export const secretKey = ({ isDated }: ApiVersion): 'authSecret' | 'authSecretName' =>
	isDated ? 'authSecret' : 'authSecretName';

export const toolList = (version: ApiVersion, space?: string): List<Tool> => ({
	path: ROOT,
	space,
	query: version.isDated ? {} : { spaceId: space ?? 'default' },
	isEntry: isTool,
	isUnordered: isBuiltIn,
});

export const createRequest = (
	version: ApiVersion,
	space: string | undefined,
	body: object,
): ApiRequest => ({
	method: 'POST',
	path: ROOT,
	space,
	body: version.isDated ? body : { ...body, spaceId: space },
});

/** The route of BCTRL's Get page, which only the oldest unversioned servers have. */
export const pathInSpace = (space: string, id: string): string =>
	`/v1/spaces/${encodeURIComponent(space)}/tools/${encodeURIComponent(id)}`;
