import { isHitlToolType, type IExecuteFunctions, type IWebhookFunctions } from 'n8n-workflow';
import { createHmac } from 'node:crypto';

import { lookupsIn } from '../form/expression';
import { objectOf } from '../json';
import { Problem } from '../problem';
import { suppliedBy, workflowOf } from '../run/internals';
import type { Zod } from './inputSchema';

/** All that an attached node sees as `$json`. */
type Customer = { customer: string; spaceId: string };

/** What a tool's URL says beside its token. `tool` is n8n's name for it. */
export type Target = Customer & { node: string; tool: string };

export interface AttachedTool {
	name: string;
	description: string;
	schema: Zod;
	invoke(input: object): unknown;
}

export const attachedNodes = (context: IExecuteFunctions): string[] =>
	context
		.getParentNodes(context.getNode().name, { connectionType: 'ai_tool', depth: 1 })
		.flatMap(({ name, disabled }) => (disabled ? [] : name));

export async function toolsOf(
	context: IExecuteFunctions,
	node: string,
	customer: Customer,
	outputs?: unknown[],
) {
	const { type, onError, parameters } = workflowOf(context).nodes[node];
	// n8n would skip both the review and the tool, and give empty text.
	if (isHitlToolType(type)) {
		throw new Problem(`'${node}' is a human review, which needs n8n's AI Agent`, 'Detach it');
	}
	if (onError?.startsWith('continue')) {
		throw new Problem(`'${node}' would hide its failures`, "Set its 'On Error' to Stop Workflow");
	}
	// The editor offers the fields of the earlier nodes, which a call does not run.
	for (const { item, keys } of lookupsIn(parameters)) {
		if (item === '$json' && (keys.length === 0 || customer[keys[0] as keyof Customer])) continue;
		throw new Problem(
			`'${node}' reads ${[item, ...keys].join('.')}, which a call does not have`,
			"Fill in 'Customer' here, and read {{ $json.customer }} there",
		);
	}
	const given = (await suppliedBy(context, node, customer, outputs)) as
		AttachedTool | { tools: AttachedTool[] };
	return 'tools' in given ? given.tools : [given];
}

/** A token is derived from the API key, so nothing has to store one. */
export async function tokenMaker(context: IExecuteFunctions | IWebhookFunctions) {
	const { apiKey, expressionFields } = await context.getCredentials('bctrlApi');
	if (!apiKey || String(expressionFields).includes('apiKey')) {
		throw new Problem("This node needs a fixed 'API Key'", 'Enter one in the credential');
	}
	const { webhookId, id, parameters } = context.getNode();
	const version = objectOf(parameters.options).tokenVersion ?? 1;
	return ({ node, tool, spaceId, customer }: Target) =>
		createHmac('sha256', String(apiKey))
			.update(JSON.stringify([webhookId ?? id, version, node, tool, spaceId, customer]))
			.digest('hex');
}
