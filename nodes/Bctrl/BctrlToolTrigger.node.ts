import { NodeConnectionTypes } from 'n8n-workflow';
import type {
	IExecuteFunctions,
	IHookFunctions,
	INodeExecutionData,
	INodeType,
	INodeTypeDescription,
	IWebhookFunctions,
	IWebhookResponseData,
} from 'n8n-workflow';

import { searchSpaces } from './resources/space/locator';
import { accept, lifeCycleStep, refuse } from './triggers/endpoint';
import { replyWhenDone } from './triggers/reply';
import {
	hasToken,
	isToolCurrent,
	publishTool,
	removeTestTool,
	servedToolFields,
} from './triggers/servedTool';

export class BctrlToolTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'BCTRL Tool Trigger',
		name: 'bctrlToolTrigger',
		icon: { light: 'file:bctrl.svg', dark: 'file:bctrl.dark.svg' },
		group: ['trigger'],
		version: 1,
		subtitle: '={{ $parameter.name }}',
		description: 'Makes this workflow a tool that BCTRL agents can call',
		eventTriggerDescription: 'Call the temporary tool in BCTRL whose name ends in ".test-…"',
		activationMessage: 'BCTRL agents can now call this workflow as a tool.',
		defaults: { name: 'BCTRL Tool Trigger' },
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: [{ name: 'bctrlApi', required: true }],
		webhooks: [
			{
				name: 'default',
				httpMethod: 'POST',
				path: 'webhook',
				responseMode: 'responseNode',
				// For a run that ends without a reply from replyWhenDone.
				responseCode: '={{ 500 }}',
				ndvHideUrl: true,
			},
		],
		properties: [
			{
				displayName:
					"Publishing creates the tool in BCTRL. The last node's first item is its result.",
				name: 'notice',
				type: 'notice',
				default: '',
			},
			...servedToolFields,
		],
	};

	methods = { listSearch: { searchSpaces } };

	webhookMethods = {
		default: {
			async checkExists(this: IHookFunctions): Promise<boolean> {
				return await lifeCycleStep(this, isToolCurrent);
			},
			async create(this: IHookFunctions): Promise<boolean> {
				return await lifeCycleStep(this, publishTool);
			},
			async delete(this: IHookFunctions): Promise<boolean> {
				return await lifeCycleStep(this, removeTestTool);
			},
		},
	};

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return hasToken(this) ? accept(this) : refuse(this, 401, 'The token is missing or wrong');
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		replyWhenDone(this);
		return [this.getInputData()];
	}
}
