import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';

import { inputForm } from './form/schemaForm';
import { optionsField } from './form/values';
import { searchSpaces, spaceField } from './resources/space/locator';
import * as fields from './resources/tool/definition/fields';
import { lifeCycle } from './triggers/endpoint';
import { acceptCall, CALL_WEBHOOK } from './triggers/tool/protocol';
import { replyWhenDone } from './triggers/tool/reply';
import { resultFields } from './triggers/tool/result';
import { METHOD_IF_RESULT_NODE_IS_GONE } from './triggers/tool/resultNodes';
import {
	METHOD_TO_LISTEN_FOR,
	sampleItem,
	testWithField,
	wantsSample,
} from './triggers/tool/sample';
import { publishTool, refuseOldInputs } from './triggers/tool/servedTool';
import { refuseWrongToken, tokenVersionField } from './triggers/tool/token';

export class BctrlToolTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'BCTRL Tool Trigger',
		name: 'bctrlToolTrigger',
		icon: { light: 'file:bctrl.svg', dark: 'file:bctrl.dark.svg' },
		group: ['trigger'],
		version: 1,
		subtitle: '={{ $parameter.name }}',
		description: 'Makes this workflow a tool that BCTRL agents can call',
		eventTriggerDescription: 'Call the test copy of this tool, whose name ends in ".test-…"',
		// n8n's own panel would say "Go to BCTRL Tool and create an event".
		triggerPanel: false,
		activationMessage: 'BCTRL agents can now call this workflow as a tool.',
		defaults: { name: 'BCTRL Tool Trigger' },
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: [{ name: 'bctrlApi', required: true }],
		webhooks: [
			{ ...CALL_WEBHOOK, httpMethod: METHOD_TO_LISTEN_FOR },
			{ name: 'setup', httpMethod: METHOD_IF_RESULT_NODE_IS_GONE, path: 'check', ndvHideUrl: true },
		],
		properties: [
			{
				displayName:
					'Publishing creates the tool in BCTRL. Its result is what the workflow ends with.',
				name: 'notice',
				type: 'notice',
				// Unless a parameter holds this, the editor asks any node with "tool" in its type to let AI fill one in.
				default: '$fromAI',
			},
			{
				displayName:
					'To test, select Execute workflow. Then call the test copy, named like this tool plus ".test-…", from another workflow.',
				name: 'testNotice',
				type: 'notice',
				default: '',
				displayOptions: { show: { testWith: ['call'] } },
			},
			spaceField,
			fields.name,
			fields.description,
			...inputForm.fields,
			testWithField,
			...resultFields,
			fields.timeoutMs,
			{ ...optionsField, options: [tokenVersionField] },
		],
	};

	methods = { listSearch: { searchSpaces } };

	webhookMethods = lifeCycle(publishTool);

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		return (await refuseWrongToken(this)) ?? refuseOldInputs(this) ?? acceptCall(this);
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		await replyWhenDone(this);
		return [wantsSample(this) ? [sampleItem(this)] : this.getInputData()];
	}
}
