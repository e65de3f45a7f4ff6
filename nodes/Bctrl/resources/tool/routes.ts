import type { JsonObject } from 'n8n-workflow';

import type { ApiVersion } from '../../http/connection';
import type { List } from '../../http/pager';
import { objectWith } from '../../http/request';
import { hideToken } from '../../problem';

export type Implementation = {
	type: string;
	url?: string;
	timeoutMs?: number;
	authSecret?: string | null;
	authSecretName?: string | null;
};

export type Tool = {
	id: string;
	name: string;
	description: string | null;
	spaceId: string | null;
	currentRevisionId?: string | null;
	implementation?: Implementation;
	/** What the oldest unversioned servers return in place of `implementation`. */
	execution?: Implementation;
	inputSchema: JsonObject;
	outputSchema: JsonObject;
	runtimeTypes?: string[];
	modes?: string[];
	createdAt?: string;
	updatedAt?: string;
};

export const isTool = objectWith<Tool>('id', 'name');

export const implementationOf = (tool: Tool): Implementation =>
	tool.implementation ?? tool.execution ?? { type: 'unknown' };

export const isBuiltIn = (tool: Tool): boolean => implementationOf(tool).type === 'builtin';

export const byName = (a: Tool, b: Tool): number => (a.name < b.name ? -1 : 1);

export const TOOLS_PATH = '/v1/tools';

export const toolPath = (ref: string): string => `${TOOLS_PATH}/${encodeURIComponent(ref)}`;

/** The key under `implementation` that names the signing secret. */
export const secretKey = ({ isDated }: ApiVersion): 'authSecret' | 'authSecretName' =>
	isDated ? 'authSecret' : 'authSecretName';

export const toolList = (version: ApiVersion, space?: string): List<Tool> => ({
	path: TOOLS_PATH,
	space,
	query: version.isDated ? {} : { spaceId: space ?? 'default' },
	isEntry: isTool,
	isUnordered: isBuiltIn,
});

/** The route of BCTRL's Get page, which only the oldest unversioned servers have. */
export const pathInSpace = (space: string, id: string): string =>
	`/v1/spaces/${encodeURIComponent(space)}/tools/${encodeURIComponent(id)}`;

/**
 * How n8n tells one trigger's address from another's. The editor gives each a UUID. A workflow made
 * elsewhere may have any ID, or the workflow's ID and the node's name, after n8n's usual prefix.
 */
const TRIGGER_PATH =
	/\/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|\/webhook(-test)?(\/[^/]+){1,2}$/;

/** The URL that BCTRL Tool Trigger or Server gives a tool, with its token or as Get shows it. */
export function isServedUrl(url = ''): boolean {
	const path =
		/^https?:\/\/[^/]+(\/[^?]+)\/webhook\?token=(?:[0-9a-f]{64}|hidden)(&inputs=old|&node=.+)?$/.exec(
			url,
		)?.[1];
	return path !== undefined && TRIGGER_PATH.test(path);
}

export const isServed = (tool: Tool): boolean => isServedUrl(implementationOf(tool).url);

/** Sync and Export leave out built-in tools, and those that their trigger keeps up to date. */
export const isSyncable = (tool: Tool): boolean => !isBuiltIn(tool) && !isServed(tool);

/** What a test of BCTRL Tool Trigger leaves. It answers only while the editor listens. */
export const isTestCopy = (tool: Tool): boolean =>
	isServed(tool) && /\.test-[0-9a-f]{6}$/.test(tool.name);

/** The tool as it may leave the node. */
export function withoutToken(tool: Tool): Tool {
	const { implementation } = tool;
	if (!implementation?.url || !isServed(tool)) return tool;
	return { ...tool, implementation: { ...implementation, url: hideToken(implementation.url) } };
}
