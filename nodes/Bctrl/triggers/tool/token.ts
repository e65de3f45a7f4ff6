import {
	generateSecureToken,
	type IHookFunctions,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';

import { triggerValues, type Field } from '../../form/values';
import * as fields from '../../resources/tool/definition/fields';
import { toolName } from '../../resources/tool/definition/settings';
import { readToolSpace } from '../../resources/tool/locator';
import { toolReader } from '../../resources/tool/reader';
import type { Tool } from '../../resources/tool/routes';
import type { TriggerContext } from '../../run/internals';
import { ownUrl } from '../endpoint';
import { isSameSecret, refuseUnauthorized, Secrets, versionField } from '../secrets';
import { urlParameter } from './protocol';

export const tokenVersionField: Field = versionField(
	'Token Version',
	'tokenVersion',
	"the secret token in a tool's address",
);

const tokens: Secrets = new Secrets(tokenVersionField, async (context, client) => {
	const values = triggerValues(context);
	const ref = values.read(fields.name, toolName);
	const space = await readToolSpace(values, client);
	const tool = await toolReader(client).find({ space, ref, isName: true });
	return tool && pointsHere(context, tool) ? ifCurrent(context, tokenOf(tool)) : undefined;
});

/** A token ends in its version, so that BCTRL's record alone tells whether it is due to be replaced. */
export const newToken = (context: IHookFunctions): string =>
	generateSecureToken().slice(0, 52) + String(tokens.version(context)).padStart(12, '0');

const versionOf = (token: string): number => Number(/0{8}(\d{4})$/.exec(token)?.[1] ?? 1);

const isWellFormed = (token: unknown): token is string =>
	typeof token === 'string' && /^[0-9a-f]{64}$/.test(token);

const ifCurrent = (context: TriggerContext, token: unknown): string | undefined =>
	isWellFormed(token) && versionOf(token) === tokens.version(context) ? token : undefined;

export const pointsHere = (context: TriggerContext, tool: Tool): boolean =>
	tool.implementation?.url?.split('?')[0] === ownUrl(context);

export const tokenOf = (tool: Tool): string | undefined =>
	/\?token=(\w+)/.exec(tool.implementation?.url ?? '')?.[1];

export async function refuseWrongToken(
	context: IWebhookFunctions,
): Promise<IWebhookResponseData | undefined> {
	const token = urlParameter(context, 'token');
	if (!isWellFormed(token)) return refuseUnauthorized(context);
	const matches = (secret: string) => isSameSecret(token, secret);
	return tokens.refuseUnless(context, savedToken(context), matches);
}

/** That of the node's newest tool, as any other copy may be one that was replaced. */
export function tokenToKeep(context: IHookFunctions, ownTools: Tool[]): string | undefined {
	const newest = ownTools
		.toSorted((a, b) => `${a.updatedAt}`.localeCompare(`${b.updatedAt}`))
		.at(-1);
	if (newest) return ifCurrent(context, tokenOf(newest));
	return tokens.known(context).secret ?? savedToken(context);
}

function savedToken(context: TriggerContext): string | undefined {
	return ifCurrent(context, context.getWorkflowStaticData('node').token);
}

export function saveToken(context: IHookFunctions, token: string): void {
	context.getWorkflowStaticData('node').token = token;
	tokens.remember(context, token);
}
