import type { IHookFunctions } from 'n8n-workflow';
import { createHash } from 'node:crypto';

import { triggerValues } from '../../form/nodeValues';
import { inputForm } from '../../form/schemaForm';
import type { Values } from '../../form/values';
import { Client } from '../../http/client';
import { collect } from '../../http/pager';
import { requireDated } from '../../http/versions';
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
import { readResultSettings } from './resultSettings';
import { chooseToken, pointsHere, savedToken, saveToken, urlWithToken } from './token';

interface Plan {
	client: Client;
	token: string;
	wanted: Wanted;
	/** Tools from an earlier 'Name' that need a write: a published one gets the token, a test's is deleted. */
	outdated: Tool[];
}

export async function isToolCurrent(context: IHookFunctions): Promise<boolean> {
	if (!savedToken(context)) return false;
	const { client, token, wanted, outdated } = await plan(context);
	if (token !== savedToken(context) || outdated.length > 0) return false;
	return (await decide(client, wanted)).action === 'unchanged';
}

/** The tool stays when the workflow is unpublished or the test ends, as agents and workflows hold its ID. */
export async function publishTool(context: IHookFunctions): Promise<void> {
	const { client, token, wanted, outdated } = await plan(context);
	saveToken(context, token);
	await saveTool(client, wanted);

	for (const { id } of outdated) {
		const reference = { space: wanted.reference.space, ref: id, isName: false };
		const write = isTest(context)
			? deleteTool(client, reference)
			: saveTool(client, { reference, settings: { url: wanted.settings.url } });
		await write.catch(unlessMissing);
	}
}

async function plan(context: IHookFunctions): Promise<Plan> {
	const client = await Client.open(context);
	requireDated(client.version, 'triggers');
	const values = triggerValues(context);
	const definition = readDefinition(context, values);
	const space = await readSpace(values, client);

	const isOwn = (tool: Tool): boolean => pointsHere(context, tool);
	const own = await collect(client, toolList(client.version, space), Infinity, isOwn);
	const token = chooseToken(context, own);
	const url = urlWithToken(context, token);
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
	const outdated = own
		.filter(({ name }) => name !== definition.name)
		.filter(({ implementation }) => isTest(context) || implementation?.url !== url);
	return { client, token, wanted, outdated };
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
		outputSchema: readResultSettings(context, values).readOutputSchema(),
	};
}

/** The same for each test of one node, and different for a copy of the node. */
function testName(name: string, url: string): string {
	const suffix = createHash('sha256').update(url).digest('hex').slice(0, 6);
	return `${name.slice(0, 188).replace(/[._-]$/, '')}.test-${suffix}`;
}
