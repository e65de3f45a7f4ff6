import { notice, toggle } from '../../form/fields';
import { inputForm, outputForm } from '../../form/schemaForm';
import { collection, type Field } from '../../form/values';
import { flag } from '../../parse/scalars';
import { Problem } from '../../problem';
import { eachItem, type Operation } from '../../run/operation';
import { secretField } from '../secret/locator';
import { assertNoneDamaged } from './definition/columns';
import * as fields from './definition/fields';
import { readSettings } from './definition/settings';
import { readTool, toolField } from './locator';
import { saveWork } from './output';

const removeAuthSecret = toggle(
	'Remove Signing Secret',
	'removeAuthSecret',
	"Whether BCTRL should stop signing the tool's webhook requests",
);

const removeRuntimeTypes = toggle(
	'Remove Runtime Types',
	'removeRuntimeTypes',
	'Whether the tool should no longer name any kind of runtime',
);

const updateFields = collection('Update Fields', 'updateFields', 'Field', [
	fields.description,
	inputForm.jsonField,
	fields.modes,
	outputForm.jsonField,
	removeRuntimeTypes,
	removeAuthSecret,
	fields.runtimeTypes,
	secretField,
	fields.source,
	fields.timeoutMs,
	fields.url,
]);

const keepsRestNotice = notice(
	'updateNotice',
	'What you leave out or blank stays as it is. A tool keeps its name and type.',
);

export const update: Operation = {
	resource: 'tool',
	entry: {
		name: 'Update',
		value: 'update',
		action: 'Update tool',
		description: 'Change some settings of a tool and keep the rest',
	},
	fields: [toolField, keepsRestNotice, updateFields],
	plan: eachItem(async ({ values, client }) => {
		const given = values.group(updateFields);
		const settings = readSettings(given, client.version);
		assertNoneDamaged(settings);
		function isRemoved(removal: Field, value: unknown): boolean {
			if (!given.optional(removal, flag)) return false;
			if (!value) return true;
			throw new Problem(`'${removal.displayName}' and a new value are both set`, 'Keep one');
		}
		if (isRemoved(removeAuthSecret, settings.authSecret)) settings.authSecret = null;
		if (isRemoved(removeRuntimeTypes, settings.runtimeTypes)) settings.runtimeTypes = [];
		if (Object.values(settings).every((value) => value === undefined)) {
			throw new Problem(
				"'Update Fields' holds no value, so there is nothing to change",
				'Add a field, or check that its expression gives a value for this item',
			);
		}
		return saveWork(client, await readTool(values, client), settings);
	}),
};
