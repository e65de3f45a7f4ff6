import type { INodeProperties } from 'n8n-workflow';

import * as fields from './definition/fields';
import { readSettings } from './definition/settings';
import { flag } from '../../parse/scalars';
import { readTarget, toolField } from '../../locators';
import { Problem } from '../../problem';
import { inputForm, outputForm } from '../../form/schemaForm';
import type { Operation } from '../../run/operation';

const removeAuthSecret: INodeProperties = {
	displayName: 'Remove Signing Secret',
	name: 'removeAuthSecret',
	type: 'boolean',
	default: false,
	description: "Whether BCTRL should stop signing the tool's webhook requests",
};

const updateFields: INodeProperties = {
	displayName: 'Update Fields',
	name: 'updateFields',
	type: 'collection',
	placeholder: 'Add Field',
	default: {},
	options: [
		fields.description,
		inputForm.jsonField,
		fields.modes,
		outputForm.jsonField,
		removeAuthSecret,
		fields.runtimeTypes,
		fields.authSecret,
		fields.source,
		fields.timeoutMs,
		fields.url,
	],
};

const notice: INodeProperties = {
	displayName:
		'A field that you leave out or blank stays as it is. BCTRL cannot rename a tool or change its type: create a new one for that.',
	name: 'updateNotice',
	type: 'notice',
	default: '',
};

export const updateTool: Operation = {
	resource: 'tool',
	entry: {
		name: 'Update',
		value: 'update',
		action: 'Update tool',
		description: 'Change some settings of a tool and keep the rest',
	},
	fields: [toolField, notice, updateFields],
	plan(values, { client, tools }) {
		const target = readTarget(values);
		const changes = values.group(updateFields);
		const settings = readSettings(changes, client.version);
		if (changes.optional(removeAuthSecret, flag)) {
			if (settings.authSecret) {
				throw new Problem("'Signing Secret' and 'Remove Signing Secret' are both set", 'Keep one');
			}
			settings.authSecret = null;
		}
		tools.finder.want(target);
		return {
			changes: target,
			run: async (progress) => (await tools.update(target, settings, progress)).tool,
		};
	},
};
