import type { IHookFunctions } from 'n8n-workflow';
import { createHash } from 'node:crypto';

import { triggerValues } from '../../form/nodeValues';
import { inputForm } from '../../form/schemaForm';
import type { Values } from '../../form/values';
import { Client } from '../../http/client';
import { requireDated } from '../../http/connection';
import { collect } from '../../http/pager';
import { Problem, unlessMissing } from '../../problem';
import { readSpace } from '../../resources/space/locator';
import * as fields from '../../resources/tool/definition/fields';
import { toolName } from '../../resources/tool/definition/names';
import {
	description,
	NO_FIELDS,
	timeoutMs,
	type Definition,
} from '../../resources/tool/definition/settings';
import { toolList } from '../../resources/tool/routes';
import type { Tool } from '../../resources/tool/types';
import { decide, deleteTool, saveTool, type Wanted } from '../../resources/tool/writer';
import { isTest, ownUrl } from '../endpoint';
import { earlierToolUrl, toolsElsewhere } from './earlierTools';
import { readResultSettings } from './resultSettings';
import { newToken, pointsHere, savedToken, saveToken, tokenToKeep, urlWithToken } from './token';

interface Plan {
	client: Client;
	/** Undefined if the node needs a new one. */
	keptToken?: string;
	token: string;
	wanted: Wanted & { settings: Definition };
	/** The Space's tools from an earlier 'Name'. */
	earlier: Tool[];
}

export async function isToolCurrent(context: IHookFunctions): Promise<boolean> {
	if (!savedToken(context)) return false;
	const { client, token, wanted, earlier } = await plan(context);
	const isSound = (tool: Tool): boolean =>
		tool.implementation?.url === earlierToolUrl(context, client, tool, wanted.settings, token);
	if (token !== savedToken(context) || !earlier.every(isSound)) return false;
	return (await decide(client, wanted)).action === 'unchanged';
}

/** The tool stays when the workflow is unpublished or the test ends, as agents and workflows hold its ID. */
export async function publishTool(context: IHookFunctions): Promise<void> {
	const { client, keptToken, token, wanted, earlier } = await plan(context);
	const { action, changes } = await decide(client, wanted);
	saveToken(context, token);

	// Before the tool is saved, so that a second try still sees that the inputs have changed.
	const hasNewInputs = action === 'created' || changes.inputSchema || changes.url;
	const mayHaveMoved = keptToken && hasNewInputs && !isTest(context);
	const elsewhere = mayHaveMoved
		? await toolsElsewhere(context, client, wanted.reference.space, token)
		: [];
	for (const tool of [...earlier, ...elsewhere]) {
		const reference = { space: tool.spaceId ?? undefined, ref: tool.id, isName: false };
		const url = earlierToolUrl(context, client, tool, wanted.settings, token);
		const write = isTest(context)
			? deleteTool(client, reference)
			: saveTool(client, { reference, settings: { url } });
		await write.catch(unlessMissing);
	}
	await saveTool(client, wanted);
}

async function plan(context: IHookFunctions): Promise<Plan> {
	const values = triggerValues(context);
	const definition = readDefinition(context, values);
	const client = await Client.open(context);
	requireDated(client.version, 'triggers');
	const space = await readSpace(values, client);

	const isOwn = (tool: Tool): boolean => pointsHere(context, tool);
	const own = await collect(client, toolList(client.version, space), Infinity, isOwn);
	const keptToken = tokenToKeep(context, own);
	const token = keptToken ?? newToken(context);
	const wanted: Plan['wanted'] = {
		reference: { space, ref: definition.name, isName: true },
		settings: { ...definition, url: urlWithToken(context, token) },
		vet(existing) {
			if (isOwn(existing)) return;
			throw new Problem(
				`The name "${existing.name}" belongs to another tool, which this workflow does not serve`,
				"Choose another 'Name', or delete that tool in BCTRL first",
			);
		},
	};
	const earlier = own.filter(({ name }) => name !== definition.name);
	return { client, keptToken, token, wanted, earlier };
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
