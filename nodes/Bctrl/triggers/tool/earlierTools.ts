/** A change of 'Name' or 'Space' leaves the earlier tool in BCTRL, where agents may still call it. */
import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';

import { triggerValues } from '../../form/nodeValues';
import type { Client } from '../../http/client';
import { collect } from '../../http/pager';
import { hasStatus } from '../../problem';
import { isLive, spaceList } from '../../resources/space/locator';
import { compare } from '../../resources/tool/definition/compare';
import * as fields from '../../resources/tool/definition/fields';
import { toolName } from '../../resources/tool/definition/names';
import type { Definition } from '../../resources/tool/definition/settings';
import { toolList } from '../../resources/tool/routes';
import type { Tool } from '../../resources/tool/types';
import { refuse } from '../endpoint';
import { pointsHere, tokenOf, urlWithToken } from './token';

/** A call does not say which tool it is for, so the URL of one whose inputs are out of date does. */
export function earlierToolUrl(
	context: IHookFunctions,
	client: Client,
	tool: Tool,
	{ inputSchema }: Definition,
	token: string,
): string {
	const hasOldInputs = compare(tool, { inputSchema }, client.version).inputSchema;
	return urlWithToken(context, token) + (hasOldInputs ? '&inputs=old' : '');
}

export function refuseOldInputs(context: IWebhookFunctions): IWebhookResponseData | undefined {
	if ((context.getQueryData() as { inputs?: unknown }).inputs !== 'old') return undefined;
	const name = triggerValues(context).read(fields.name, toolName);
	const reason = `This tool's workflow now takes other inputs, so it was not started. Its current tool is "${name}", which may be in another Space.`;
	return refuse(context, 410, reason);
}

/** The node's tools in other Spaces that still have its token, as far as the key may see them. */
export async function toolsElsewhere(
	context: IHookFunctions,
	client: Client,
	ownSpace: string | undefined,
	token: string,
): Promise<Tool[]> {
	const isOwn = (tool: Tool): boolean => pointsHere(context, tool) && tokenOf(tool) === token;
	const spaces = await collect(client, spaceList).catch(unlessHidden);
	const lists = spaces
		.filter((space) => space.id !== ownSpace && isLive(space))
		.map(({ id }) => collect(client, toolList(client.version, id), Infinity, isOwn));
	return (await Promise.all(lists.map((list) => list.catch(unlessHidden)))).flat();
}

function unlessHidden(error: unknown): [] {
	if (hasStatus(error, 403) || hasStatus(error, 404)) return [];
	throw error;
}
