import { toggle } from '../../form/fields';
import { locator } from '../../form/picker';
import type { Client } from '../../http/client';
import { requireDated } from '../../http/connection';
import { collect } from '../../http/pager';
import { flag } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import { findIn } from '../../run/byName';
import { deleteOperation } from '../../run/deleteOperation';
import { agentList } from '../agent/routes';
import { browserList } from '../browser/routes';
import { fileList } from '../file/routes';
import { isBuiltIn, toolList } from '../tool/routes';
import { spaceList, spaceRef, type Space } from './locator';

const chosenField = locator(
	{ displayName: 'Space', name: 'space', required: true },
	'searchSpaces',
	{ id: 'e.g. sp_u3fQ…', name: 'e.g. Acme' },
);

const withContentsField = toggle(
	'With Contents',
	'withContents',
	'Whether its tools, Agents, files and browsers go too. If not, it must have none.',
);

export const remove = deleteOperation({
	resource: 'space',
	description: 'Delete a Space with its tasks and conversations, for good',
	fields: [chosenField, withContentsField],
	async read({ values, client }) {
		requireDated(client.version, 'deleting Spaces');
		const ref = values.read(chosenField, spaceRef);
		const withContents = values.read(withContentsField, flag);
		const space = await findIn(client, spaceList, ref);
		if (ref === 'default' || space?.isDefault) {
			throw new Problem('The default Space cannot be deleted', "Choose another 'Space'");
		}
		if (space && !withContents) await assertEmpty(client, space);
		return { ref, place: spaceList };
	},
});

async function assertEmpty(client: Client, { id, name }: Space): Promise<void> {
	const [tools, agents, files, browsers] = await Promise.all([
		collect(client, toolList(client.version, id), Infinity, (tool) => !isBuiltIn(tool)),
		collect(client, agentList(id)),
		collect(client, fileList(id)),
		collect(client, browserList(id)),
	]);
	const counts = Object.entries({ tools, Agents: agents, files, browsers }).flatMap(
		([kind, { length }]) => (length > 0 ? `${kind}: ${length}` : []),
	);
	if (counts.length === 0) return;
	throw new Problem(
		`The Space ${quote(name)} is not empty (${counts.join(', ')})`,
		"Save what you need. Then turn on 'With Contents', which deletes all that for good",
	);
}
