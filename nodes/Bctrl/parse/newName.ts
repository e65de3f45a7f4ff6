import { Problem } from '../problem';
import { nameOrId, quote, type Parser } from './scalars';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const ID_PREFIX = /^([a-z][a-z\d]*)_/i;

/** The name of a Space or an Agent that may have to be made. BCTRL refuses one that looks like an ID. */
export const newName: Parser<string> = (value) => {
	const name = nameOrId(200)(value).normalize();
	if (/^[a-z]+_u[\w-]{22}$/.test(name)) throw new Problem(`is an ID: ${name}`, 'Enter its name');
	const accepted = UUID.test(name) ? `id-${name}` : name.replace(ID_PREFIX, '$1-');
	if (accepted === name) return name;
	throw new Problem(
		`cannot be ${quote(name)}, as BCTRL takes no UUID, and no underscore after the first word`,
		`Use a name such as ${quote(accepted)}`,
	);
};
