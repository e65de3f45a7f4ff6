import { cents, limitField, nameOfNew, readLimit, target } from '../../form/fields';
import { requireDated } from '../../http/connection';
import { sameMembers } from '../../json';
import { empty, newName, setOf } from '../../parse/scalars';
import { Problem } from '../../problem';
import { getOrCreateOperation } from '../../run/byName';
import { secretPath } from '../secret/locator';
import { spaceList, type Space } from './locator';

const nameField = nameOfNew(
	'Acme',
	'A Space of this name is made if there is none. BCTRL may charge for it.',
);

const secretsField = target('Allowed Secrets', 'allowedSecrets', {
	placeholder: 'e.g. signing/acme, logins/acme',
	description: 'The only paths that the Space may use, each with all below it',
});

const capField = limitField('Monthly Limit', 'monthlyLimit', 'In US dollars. 0 blocks paid work');

export const getOrCreate = getOrCreateOperation<Space>({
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
