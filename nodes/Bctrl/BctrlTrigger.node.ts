import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';

import { optionsField } from './form/values';
import { lifeCycle } from './triggers/endpoint';
import { eventFields, ownEventsNotice } from './triggers/event/events';
import { acceptOnce, allowRepeatsField, dropRepeat } from './triggers/event/repeats';
import { refuseWrongSignature, secretVersionField } from './triggers/event/signingSecret';
import { subscribe, unsubscribe } from './triggers/event/subscription';

export class BctrlTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'BCTRL Trigger',
		name: 'bctrlTrigger',
		icon: { light: 'file:bctrl.svg', dark: 'file:bctrl.dark.svg' },
		group: ['trigger'],
		version: 1,
		subtitle:
			'={{ [$parameter.events, $parameter.otherEvents].flat().filter(Boolean).join(", ") }}',
		// The node panel shows this on the row that the trigger shares with the BCTRL Tool node.
		description: 'Provision and call tools, run Agents, use browsers, or start on BCTRL events',
		defaults: { name: 'BCTRL Trigger' },
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: [{ name: 'bctrlApi', required: true }],
		webhooks: [
			{ name: 'default', httpMethod: 'POST', path: 'webhook', responseMode: 'onReceived' },
		],
		properties: [
			...eventFields,
			ownEventsNotice,
			{ ...optionsField, options: [allowRepeatsField, secretVersionField] },
		],
	};

	webhookMethods = lifeCycle(subscribe, unsubscribe);

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return (await refuseWrongSignature(this)) ?? acceptOnce(this);
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return [await dropRepeat(this)];
	}
}
