import { remembered } from '../../memo';
import { quote } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Operation, Run } from '../../run/operation';
import { addressKey } from '../../run/reference';
import { assertCanCreate } from './definition/bodies';
import { definitionFields } from './definition/form';
import { readDefinitions, type DefinedTool } from './definition/items';
import { definitionOptions } from './definition/options';
import { withoutToken } from './served';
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
		const defined = await withoutRepeats(run, await readDefinitions(run));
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

/** BCTRL would refuse a name's second use only after the first was written. */
async function withoutRepeats(run: Run, defined: DefinedTool[]): Promise<DefinedTool[]> {
	const firstItems = new Map<string, number>();
	return await run.check(defined, (each) => {
		assertCanCreate(each.definition);
		const first = remembered(firstItems, addressKey(each.client, each.tool), () => each.index);
		if (first === each.index) return each;
		throw new Problem(
			`'Name' is ${quote(each.tool.ref)}, as it is for item ${first}`,
			'Give each tool a name of its own, or use Create or Update',
		);
	});
}
