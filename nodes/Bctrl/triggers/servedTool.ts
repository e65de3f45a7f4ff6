import type { IHookFunctions, INodeProperties, IWebhookFunctions } from 'n8n-workflow';
import { createHash, randomBytes } from 'node:crypto';

import { Client } from '../http/client';
import { deleteTool, decide, saveTool } from '../resources/tool/writer';
import { toolReader } from '../resources/tool/reader';
import { toolNamed } from '../resources/tool/locator';
import type { Tool } from '../resources/tool/types';
import type { Reference } from '../run/reference';
import { requireDated } from '../http/versions';
import { toolName } from '../resources/tool/definition/names';
import * as fields from '../resources/tool/definition/fields';
import {
	description,
	NO_FIELDS,
	timeoutMs,
	type Definition,
} from '../resources/tool/definition/settings';
import { triggerValues } from '../form/nodeValues';
import { spaceField } from '../resources/space/locator';
import { Problem, unlessMissing } from '../problem';
import { inputForm, outputForm } from '../form/schemaForm';
import { isSameSecret, ownUrl } from './endpoint';

/** n8n saves this for the published workflow, and starts a test with a blank one that it never saves. */
interface Memory {
	token?: string;
	testTool?: Reference;
}

export const servedToolFields: INodeProperties[] = [
	spaceField,
	fields.name,
	fields.description,
	...inputForm.fields,
	...outputForm.fields,
	fields.timeoutMs,
];

const memoryOf = (context: IHookFunctions | IWebhookFunctions): Memory =>
	context.getWorkflowStaticData('node');

export function hasToken(context: IWebhookFunctions): boolean {
	const { token } = memoryOf(context);
	const given = (context.getQueryData() as { token?: unknown }).token;
	return Boolean(token) && typeof given === 'string' && isSameSecret(given, String(token));
}

export async function isToolCurrent(context: IHookFunctions): Promise<boolean> {
	const { token } = memoryOf(context);
	if (!token) return false;
	const { client, target, definition } = await plan(context, token);
	const tool = await toolReader(client).find(target);
	if (!tool || !pointsHere(context, tool)) return false;
	return (await decide(client, { reference: target, settings: definition })).action === 'unchanged';
}

export async function publishTool(context: IHookFunctions): Promise<void> {
	const memory = memoryOf(context);
	memory.token ??= randomBytes(32).toString('hex');
	const { client, target, definition } = await plan(context, memory.token);

	const vet = (existing: Tool): void => {
		if (pointsHere(context, existing)) return;
		throw new Problem(
			`The name "${existing.name}" belongs to another tool, which this workflow does not serve`,
			"Choose another 'Name', or delete that tool in BCTRL first",
		);
	};
	const { tool } = await saveTool(client, { reference: target, settings: definition, vet });
	if (isTest(context)) memory.testTool = { space: target.space, ref: tool.id, isName: false };
}

/** The live tool stays, because agents refer to it and n8n does not say whether a republish follows. */
export async function removeTestTool(context: IHookFunctions): Promise<void> {
	const memory = memoryOf(context);
	if (!memory.testTool) return;
	const client = await Client.open(context);
	const tool = await toolReader(client).find(memory.testTool);
	if (tool && pointsHere(context, tool)) {
		await deleteTool(client, memory.testTool).catch(unlessMissing);
	}
	delete memory.testTool;
}

const isTest = (context: IHookFunctions): boolean => context.getMode() === 'manual';

const pointsHere = (context: IHookFunctions, tool: Tool): boolean =>
	tool.implementation?.url?.split('?')[0] === ownUrl(context);

async function plan(
	context: IHookFunctions,
	token: string,
): Promise<{ client: Client; target: Reference; definition: Definition }> {
	const client = await Client.open(context);
	requireDated(client.version, 'triggers');
	const values = triggerValues(context);
	const liveName = values.read(fields.name, toolName);
	const name = isTest(context) ? testName(liveName, ownUrl(context)) : liveName;
	return {
		client,
		target: await toolNamed(name, values, client),
		definition: {
			name,
			type: 'webhook',
			url: `${ownUrl(context)}?token=${token}`,
			// The node owns this tool, so what is cleared here is cleared there too.
			description: values.optional(fields.description, description) ?? '',
			timeoutMs: values.optional(fields.timeoutMs, timeoutMs),
			inputSchema: inputForm.read(values) ?? NO_FIELDS,
			outputSchema: outputForm.read(values) ?? {},
		},
	};
}

/** The same for each test of one node, so that a tool left over from a restart is reused. */
function testName(name: string, url: string): string {
	const suffix = createHash('sha256').update(url).digest('hex').slice(0, 6);
	return `${name.slice(0, 188).replace(/[._-]$/, '')}.test-${suffix}`;
}
