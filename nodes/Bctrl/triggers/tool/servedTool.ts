import type { IHookFunctions, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { createHash } from 'node:crypto';

import { inputForm } from '../../form/schemaForm';
import { triggerValues, type Values } from '../../form/values';
import { Client } from '../../http/client';
import { requireDated } from '../../http/connection';
import { collect } from '../../http/pager';
import { hasStatus, Problem, unlessMissing } from '../../problem';
import { isLive, readSpace, spaceList } from '../../resources/space/locator';
import { compare } from '../../resources/tool/definition/compare';
import * as fields from '../../resources/tool/definition/fields';
import {
	description,
	NO_FIELDS,
	timeoutMs,
	toolName,
	type Definition,
} from '../../resources/tool/definition/settings';
import { toolList, type Tool } from '../../resources/tool/routes';
import { decide, deleteTool, saveTool, type Wanted } from '../../resources/tool/writer';
import { isTest, ownUrl, refuse } from '../endpoint';
import { urlParameter } from './protocol';
import { readResultSettings } from './result';
import { newToken, pointsHere, saveToken, tokenOf, tokenToKeep } from './token';

/**
 * Writes only what differs. The tool stays when the workflow is unpublished or the test ends, as agents
 * and workflows hold its ID. So does the tool of an earlier 'Name' or 'Space', which agents may still call.
 */
export async function publishTool(context: IHookFunctions): Promise<void> {
	const values = triggerValues(context);
	const definition = readDefinition(context, values);
	const client = await Client.open(context);
	requireDated(client.version, 'triggers');
	const space = await readSpace(values, client);

	const isOwn = (tool: Tool) => pointsHere(context, tool);
	const own = await collect(client, toolList(client.version, space), Infinity, isOwn);
	const keptToken = tokenToKeep(context, own);
	const token = keptToken ?? newToken(context);
	const url = `${ownUrl(context)}?token=${token}`;
	const wanted: Wanted = {
		reference: { space, ref: definition.name, isName: true },
		settings: { ...definition, url },
		vet(existing) {
			if (isOwn(existing)) return;
			throw new Problem(
				`The name "${existing.name}" belongs to another tool, which this workflow does not serve`,
				"Choose another 'Name', or delete that tool in BCTRL first",
			);
		},
	};
	const { action, changes } = await decide(client, wanted);
	saveToken(context, token);

	// Before the tool is saved, so that a second try still sees that the inputs have changed.
	const hasNewInputs = action === 'created' || changes.inputSchema || changes.url;
	const mayHaveMoved = keptToken && hasNewInputs && !isTest(context);
	const earlier = own.filter(({ name }) => name !== definition.name);
	if (mayHaveMoved) earlier.push(...(await toolsElsewhere(context, client, space, token)));
	for (const tool of earlier) {
		const reference = { space: tool.spaceId ?? undefined, ref: tool.id, isName: false };
		const { inputSchema } = definition;
		const hasOldInputs = compare(tool, { inputSchema }, client.version).inputSchema;
		const settings = { url: hasOldInputs ? `${url}&inputs=old` : url };
		const write = isTest(context)
			? deleteTool(client, reference)
			: saveTool(client, { reference, settings });
		await write.catch(unlessMissing);
	}
	await saveTool(client, wanted);
}

function readDefinition(context: IHookFunctions, values: Values): Definition {
	const name = values.read(fields.name, toolName);
	return {
		name: isTest(context) ? testName(name, ownUrl(context)) : name,
		type: 'webhook',
		// The node owns this tool, so what is cleared here is cleared there too.
		description: values.optional(fields.description, description) ?? '',
		timeoutMs: values.optional(fields.timeoutMs, timeoutMs),
		inputSchema: inputForm.read(values) ?? NO_FIELDS,
		outputSchema: readResultSettings(context, values).outputSchema,
	};
}

/** The same for each test of one node, and different for a copy of the node. */
function testName(name: string, url: string): string {
	const suffix = createHash('sha256').update(url).digest('hex').slice(0, 6);
	return `${name.slice(0, 188).replace(/[._-]$/, '')}.test-${suffix}`;
}

/** A call does not say which tool it is for, so the URL of one whose inputs are out of date does. */
export function refuseOldInputs(context: IWebhookFunctions): IWebhookResponseData | undefined {
	if (urlParameter(context, 'inputs') !== 'old') return undefined;
	const name = triggerValues(context).read(fields.name, toolName);
	const reason = `This tool's workflow now takes other inputs, so it was not started. Its current tool is "${name}", which may be in another Space.`;
	return refuse(context, 410, reason);
}

/** The node's tools in other Spaces that still have its token, as far as the key may see them. */
async function toolsElsewhere(
	context: IHookFunctions,
	client: Client,
	ownSpace: string | undefined,
	token: string,
): Promise<Tool[]> {
	const isOwn = (tool: Tool) => pointsHere(context, tool) && tokenOf(tool) === token;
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
