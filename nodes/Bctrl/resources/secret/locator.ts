import type { IDataObject } from 'n8n-workflow';

import { target } from '../../form/fields';
import { locator, picker } from '../../form/picker';
import type { Field } from '../../form/values';
import { objectWith } from '../../http/request';
import { trimmed, upTo, type Parser } from '../../parse/scalars';
import { Problem } from '../../problem';
import type { Catalog } from '../../run/byName';
import { isIdOf } from '../../run/reference';
import { readSpace } from '../space/locator';

export type Secret = { id: string; path: string; type: string; version?: number };

/** Only these fields, whatever else a server repeats. */
export const shown = ({ id, path, type, version }: Secret): Secret => ({ id, path, type, version });

export const secretList = (query: IDataObject, space?: string): Catalog<Secret> => ({
	path: '/v1/secrets',
	space,
	query,
	key: 'path',
	isEntry: objectWith('id', 'path', 'type'),
});

export const pathField = target('Path', 'path', {
	required: true,
	placeholder: 'e.g. webhooks/crm',
	description: "What a tool's Signing Secret names it by. All Spaces of an account share it.",
});

export const secretField: Field = {
	...locator(
		{
			displayName: 'Signing Secret',
			name: 'authSecret',
			description: 'A secret stored in BCTRL that it signs webhook requests with',
			hint: "The secret's path, not its value or the ID that starts with sec_",
		},
		'searchSecrets',
		// Saved workflows hold the mode "id", for which the editor shows "By ID" whatever its label.
		{ id: 'Its path, e.g. webhooks/crm' },
	),
	kind: 'setting',
};

export const searchSecrets = picker({
	list: async (values, client) => secretList({ type: 'value' }, await readSpace(values, client)),
	row: ({ path }) => ({ name: path, value: path }),
});

const PATH = /^[\w.-]+(\/[\w.-]+)*$/;
const REFERENCE = /^secret:[\w.-]+(\/[\w.-]+)*(#\w+)?(@\d+)?$/;

/** How signing secrets are usually written: with Standard Webhooks' prefix, or as a long run of hex or base64. */
const SECRET_VALUE = /^(secret:)?(whsec_|[0-9a-f]{32,}(#|$)|(?=.*[+=])[\w+/=-]{20,}$)/i;

/** No message shows the text, which may be the secret itself. */
export const secretName: Parser<string> = (value) => {
	const typed = trimmed(value);
	if (SECRET_VALUE.test(typed)) throw notAPath("looks like a secret's own value");
	if (isIdOf('sec', typed)) throw notAPath("is a secret's ID");
	return typed;
};

/** What a tool holds to name a stored secret. */
export const secretReference: Parser<string> = (value) => {
	const typed = secretName(value);
	if (REFERENCE.test(typed)) return typed;
	if (PATH.test(typed)) return `secret:${typed}#value`;
	throw notAPath('is neither the path of a secret nor a reference to one');
};

/** Where a secret is to be stored. */
export const secretPath: Parser<string> = (value) => {
	const path = upTo(512, secretName)(value).replace(/^secret:|#value$/g, '');
	if (PATH.test(path)) return path;
	throw new Problem(
		'may hold only letters from a to z, digits, dots, hyphens and underscores, with a slash between folders',
		'Use a path such as "signing/acme"',
	);
};

const notAPath = (cause: string): Problem =>
	new Problem(cause, 'Store the secret in BCTRL and enter its path, such as webhooks/crm');
