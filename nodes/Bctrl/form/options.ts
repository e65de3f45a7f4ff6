import type { INodeProperties } from 'n8n-workflow';

/** The collection that each operation fills with options of its own. */
export const optionsField: INodeProperties = {
	displayName: 'Options',
	name: 'options',
	type: 'collection',
	placeholder: 'Add Option',
	default: {},
};
