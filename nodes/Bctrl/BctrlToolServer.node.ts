import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
} from 'n8n-workflow';

import { searchSubaccounts } from './form/picker';
import { placeOf, searchSpaces } from './resources/space/locator';
import { ItemLoop } from './run/itemLoop';
import { answerCall, receiveCall, type Call } from './toolServer/call';
import { fields, provisioning } from './toolServer/provision';
import { lifeCycle } from './triggers/endpoint';
import { CALL_WEBHOOK } from './triggers/tool/protocol';

export class BctrlToolServer implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'BCTRL Tool Server',
		name: 'bctrlToolServer',
		icon: { light: 'file:bctrl.svg', dark: 'file:bctrl.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: '={{ $parameter.namespace }}',
		description: 'Make any attached node, sub-workflow or MCP server a BCTRL tool',
		defaults: { name: 'BCTRL Tool Server' },
		// For n8n's lint.
		usableAsTool: undefined,
		inputs: [NodeConnectionTypes.Main, { type: NodeConnectionTypes.AiTool, displayName: 'Tools' }],
		outputs: [NodeConnectionTypes.Main],
		credentials: [{ name: 'bctrlApi', required: true }],
		// With no method to listen for, a run in the editor starts at once.
		webhooks: [{ ...CALL_WEBHOOK, httpMethod: '={{ $workflow.active ? "POST" : "" }}' }],
		properties: [
			{
				displayName:
					'Start this from an n8n Trigger with all events, attach tools, and publish. To search the tools, attach Calculator first.',
				name: 'notice',
				type: 'notice',
				// As in BCTRL Tool Trigger.
				default: '$fromAI',
			},
			...fields,
		],
	};

	methods = { listSearch: { searchSpaces, searchSubaccounts } };

	// n8n runs no hook when only an attached node has changed.
	webhookMethods = lifeCycle(async () => {});

	async webhook(this: IWebhookFunctions) {
		return receiveCall(this);
	}

	async execute(this: IExecuteFunctions) {
		const call = this.getInputData()[0]?.bctrlCall as Call | undefined;
		if (!call) return [await new ItemLoop(this, provisioning(this), placeOf).run()];
		await answerCall(this, call);
		return [[]];
	}
}
