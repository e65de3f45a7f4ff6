import type { Field } from '../../form/values';
import { requireDated } from '../../http/connection';
import { newName } from '../../parse/scalars';
import { Problem } from '../../problem';
import { findOrCreate, sharedByItems, type Catalog } from '../../run/byName';
import { eachItem, type Operation } from '../../run/operation';
import { isLive, spaceList, type Space } from './locator';

const nameField: Field = {
	displayName: 'Name',
	name: 'name',
	type: 'string',
	kind: 'target',
	required: true,
	default: '',
	placeholder: 'e.g. Acme',
	description: 'A Space of this name is made if there is none. BCTRL may charge for it.',
};

export const getOrCreate: Operation = {
	resource: 'space',
	entry: {
		name: 'Get or Create',
		value: 'getOrCreate',
		action: 'Get or create space',
		description: 'Find a Space by its name, and make it if it is missing',
	},
	fields: [nameField],
	plan: eachItem((item) => {
		const { values, client } = item;
		requireDated(client.version, 'making Spaces');
		const name = values.read(nameField, newSpaceName);
		return {
			...sharedByItems(item, spaces, name),
			sends: name,
			async run(progress) {
				const request = { body: { name } };
				const { found, isNew } = await findOrCreate(client, spaces, name, request, progress);
				return { json: { action: isNew ? 'created' : 'unchanged', space: found } };
			},
		};
	}),
};

const spaces: Catalog<Space> = { list: spaceList, nameOf: (space) => isLive(space) && space.name };

function newSpaceName(value: unknown): string {
	const name = newName(value);
	if (name !== 'default') return name;
	throw new Problem(
		'cannot be "default", which means the default Space of the API key',
		"To use that one, leave 'Space' empty in the other nodes",
	);
}
