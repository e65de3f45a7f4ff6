import {
	NodeConnectionTypes,
	NodeOperationError,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';

import { methods, operations, properties } from './operations';
import { placeOf } from './resources/space/locator';
import { restoreAgentItem } from './run/internals';
import { ItemLoop } from './run/itemLoop';
import { AGENT_VERSION, FIRST_VERSION, NEWEST_VERSION } from './run/nodeVersions';

export class Bctrl implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'BCTRL Tool',
		name: 'bctrl',
		icon: { light: 'file:bctrl.svg', dark: 'file:bctrl.dark.svg' },
		group: ['transform'],
		version: [FIRST_VERSION, NEWEST_VERSION],
		subtitle: '={{ $parameter.operation + ": " + $parameter.resource }}',
		description: 'Provision and call tools, run Agents and use browsers',
		defaults: { name: 'BCTRL Tool' },
		usableAsTool: {
			replacements: {
				// n8n appends "Tool".
				displayName: 'BCTRL Agent',
				description: 'Let an AI agent call one BCTRL tool, or run another operation',
				// The type of `replacements` lacks this key, but n8n copies every one.
				...{ version: [FIRST_VERSION, AGENT_VERSION] },
			},
		},
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: [{ name: 'bctrlApi', required: true }],
		properties,
	};

	methods = methods;

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		restoreAgentItem(this);
		const resource = this.getNodeParameter('resource', 0);
		const name = this.getNodeParameter('operation', 0);
		const operation = operations.find(
			(each) => each.resource === resource && each.entry.value === name,
		);
		if (!operation) {
			throw new NodeOperationError(this.getNode(), `'Operation' cannot be "${name}"`, {
				description: 'Choose one from the list, or use HTTP Request with the BCTRL API credential',
			});
		}
		return [await new ItemLoop(this, operation, placeOf).run()];
	}
}
