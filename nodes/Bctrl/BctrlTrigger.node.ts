import { NodeConnectionTypes } from 'n8n-workflow';
import type {
	IHookFunctions,
	INodeType,
	INodeTypeDescription,
	IWebhookFunctions,
	IWebhookResponseData,
} from 'n8n-workflow';

import { accept, lifeCycleStep, rawBodyOf, refuse } from './triggers/endpoint';
import { eventFields } from './triggers/events';
import { isSigned } from './triggers/signature';
import { isSubscribed, memoryOf, subscribe, unsubscribe } from './triggers/subscription';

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
		description: 'Provision and call tools, or start on BCTRL events',
		defaults: { name: 'BCTRL Trigger' },
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: [{ name: 'bctrlApi', required: true }],
		webhooks: [
			{ name: 'default', httpMethod: 'POST', path: 'webhook', responseMode: 'onReceived' },
		],
		properties: eventFields,
	};

	webhookMethods = {
		default: {
			async checkExists(this: IHookFunctions): Promise<boolean> {
				return await lifeCycleStep(this, isSubscribed);
			},
			async create(this: IHookFunctions): Promise<boolean> {
				return await lifeCycleStep(this, subscribe);
			},
			async delete(this: IHookFunctions): Promise<boolean> {
				return await lifeCycleStep(this, unsubscribe);
			},
		},
	};

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		const { secret } = memoryOf(this);
		if (!secret) {
			this.logger.warn('BCTRL Trigger has lost its secret. Unpublish and publish the workflow.');
		}
		return secret && isSigned(rawBodyOf(this), this.getHeaderData(), secret)
			? accept(this)
			: refuse(this, 401, 'The signature is missing, wrong or too old');
	}
}
