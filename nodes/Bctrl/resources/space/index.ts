import { cents, limitField, nameOfNew, readLimit, target, toggle } from '../../form/fields';
import { locator } from '../../form/picker';
import type { Client } from '../../http/client';
import { requireDated } from '../../http/connection';
import { collect } from '../../http/pager';
import { sameMembers } from '../../json';
import { empty, flag, newName, setOf } from '../../parse/scalars';
import { Problem, quote } from '../../problem';
import { findIn, getOrCreateOperation } from '../../run/byName';
import { deleteOperation } from '../../run/deleteOperation';
import { listOperation } from '../../run/listOperation';
import type { Resource } from '../../run/operation';
import { agentList } from '../agent/routes';
import { browserList } from '../browser/routes';
import { fileList } from '../file/routes';
import { secretPath } from '../secret/locator';
import { isBuiltIn, toolList } from '../tool/routes';
import { isLive, searchSpaces, spaceList, spaceRef, type Space } from './locator';

const nameField = nameOfNew(
	'Acme',
	'A Space of this name is made if there is none. BCTRL may charge for it.',
);

const secretsField = target('Allowed Secrets', 'allowedSecrets', {
	placeholder: 'e.g. signing/acme, logins/acme',
	description: 'The only paths that the Space may use, each with all below it',
});

const capField = limitField('Monthly Limit', 'monthlyLimit', 'In US dollars. 0 blocks paid work');

const getOrCreate = getOrCreateOperation<Space>({
	resource: 'space',
	description: 'Find a Space by its name, and make it if it is missing',
	fields: [nameField],
	options: [secretsField, capField],
	read({ values, client }) {
		requireDated(client.version, 'making Spaces');
		const name = values.read(nameField, newSpaceName);
		const allow = values.options.optional(secretsField, somePaths);
		const fields = { currency: 'USD', ...readLimit(values, capField, cents, 'amount') };
		const part = 'amount' in fields ? { route: 'spending-cap', fields } : undefined;
		return { catalog: spaceList, name, change: (held) => withSecrets(held, allow), part };
	},
});

/** The whole environment is sent, as BCTRL may not merge its parts. */
function withSecrets({ environment }: Partial<Space>, allow?: string[]): Partial<Space> {
	const secrets = environment?.secrets;
	if (!allow || sameMembers(allow, secrets?.allow ?? [])) return {};
	return { environment: { ...environment, secrets: { ...secrets, allow } } };
}

/** BCTRL may take an empty list to allow every secret. */
function somePaths(value: unknown): string[] {
	const paths = setOf(secretPath)(value);
	if (paths.length === 0) throw empty();
	return paths;
}

function newSpaceName(value: unknown): string {
	const name = newName(value);
	if (name !== 'default') return name;
	throw new Problem(
		'cannot be "default", which means the default Space of the API key',
		"To use that one, leave 'Space' empty in the other nodes",
	);
}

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

const remove = deleteOperation({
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

const getAll = listOperation({
	resource: 'space',
	plural: 'spaces',
	description: 'List the Spaces that the API key can use',
	read: async () => ({ list: spaceList, matches: isLive }),
});

export const spaceResource: Resource = {
	entry: { name: 'Space', value: 'space', defaultOperation: 'getOrCreate', isOutsideSpaces: true },
	operations: [getAll, getOrCreate, remove],
	methods: { listSearch: { searchSpaces } },
};
