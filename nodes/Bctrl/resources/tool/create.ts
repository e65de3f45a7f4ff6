import { quote } from '../../problem';
import { upsertEntry } from '../../run/byName';
import { withoutConflicts } from '../../run/conflicts';
import type { Operation } from '../../run/operation';
import { addressKey } from '../../run/reference';
import { assertCanCreate } from './definition/compare';
import { definitionFields, definitionOptions, readDefinitions } from './definition/form';
import { saveWork } from './output';
import { withoutToken } from './routes';
import { createTool } from './writer';

export const create: Operation = {
	resource: 'tool',
	entry: {
		name: 'Create',
		value: 'create',
		action: 'Create tool',
		description: 'Add a webhook, code or workflow tool under a name that is still free',
	},
	fields: definitionFields,
	options: definitionOptions,
	async plan(run) {
		const whole = await run.check(await readDefinitions(run), (each) => {
			assertCanCreate(each.definition);
			return each;
		});
		// BCTRL would refuse a name's second use only after the first was written.
		const defined = withoutConflicts(run, whole, ({ client, tool }) => ({
			key: addressKey(client, tool),
			label: `The name ${quote(tool.ref)}`,
			hint: 'Give each tool a name of its own, or use Create or Update',
		}));
		return defined.map(({ index, client, tool, definition }) => ({
			client,
			items: [index],
			sends: [tool, definition],
			run: async (progress) => ({
				json: withoutToken(await createTool(client, tool, definition, progress)),
			}),
		}));
	},
};

export const upsert: Operation = {
	resource: 'tool',
	entry: upsertEntry('tool'),
	fields: definitionFields,
	options: definitionOptions,
	plan: async (run) =>
		(await readDefinitions(run)).map(({ index, client, tool, definition }) => ({
			client,
			items: [index],
			...saveWork(client, tool, definition),
		})),
};
