import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type ISupplyDataFunctions,
	type SupplyData,
} from 'n8n-workflow';

import { searchSubaccounts } from './form/picker';
import { searchBrowsers } from './resources/browser/locator';
import { searchSpaces } from './resources/space/locator';
import { getTools } from './resources/tool/locator';
import { executeCall, supplyTools } from './toolkit';
import { toolkitFields } from './toolkit/form';

export class BctrlToolkit implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'BCTRL Toolkit',
		name: 'bctrlToolkit',
		icon: { light: 'file:bctrl.svg', dark: 'file:bctrl.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: '={{ $parameter.include === "custom" ? "all custom tools" : "selected tools" }}',
		description: 'Give an AI agent many BCTRL tools at once',
		defaults: { name: 'BCTRL Toolkit' },
		inputs: [],
		outputs: [NodeConnectionTypes.AiTool],
		credentials: [{ name: 'bctrlApi', required: true }],
		properties: toolkitFields,
	};

	methods = {
		listSearch: { searchBrowsers, searchSpaces, searchSubaccounts },
		loadOptions: { getTools },
	};

	async supplyData(this: ISupplyDataFunctions): Promise<SupplyData> {
		return supplyTools(this);
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return [await executeCall(this)];
	}
}
