import type { INodeProperties } from 'n8n-workflow';

import { quote, trimmed, upTo, type Parser } from '../../../parse/scalars';
import { Problem } from '../../../problem';

export const TOOL_NAME = /^[a-z][a-z0-9]*([._-][a-z0-9]+)+$/;

/** A name as it was typed, which may yet get a namespace or be fixed. */
export const typedName = upTo(200, trimmed);

export const toolName: Parser<string> = (value) => {
	const name = typedName(value);
	if (TOOL_NAME.test(name)) return name;
	throw new Problem(
		`cannot be ${quote(name)}: it takes two or more lowercase words joined by a dot, hyphen or underscore`,
		`Try "${suggestName(name)}"`,
	);
};

/** The nearest name that BCTRL takes. A valid one stays as it is. */
export function suggestName(name: string): string {
	if (TOOL_NAME.test(name)) return name;
	const joined = name
		.normalize('NFKD')
		.replace(/\p{M}/gu, '')
		.replace(/([a-z0-9])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, '$1$2_')
		.toLowerCase()
		.replace(/[^a-z0-9]+/g, (gap) => (gap.includes('.') ? '.' : gap === '-' ? gap : '_'))
		.slice(0, 190)
		.replace(/^[._-]|[._-]$/g, '');
	return TOOL_NAME.test(joined) ? joined : `my.${joined || 'tool'}`;
}

export const baseNamespaceField: INodeProperties = {
	displayName: 'Namespace',
	name: 'namespace',
	type: 'string',
	default: '',
	placeholder: 'e.g. crm',
};

export const namespace: Parser<string> = (value) => {
	const name = upTo(198, trimmed)(value).replace(/\.\*?$/, '');
	if (TOOL_NAME.test(`${name}.x`)) return name;
	throw new Problem(
		`cannot be ${quote(value)}`,
		'Use lowercase words joined by a dot, hyphen or underscore, such as crm or sales.eu',
	);
};

export const isUnder = (prefix: string | undefined, name: string): boolean =>
	!prefix || name.startsWith(`${prefix}.`);

export const inNamespace = (prefix: string | undefined, name: string): string =>
	isUnder(prefix, name.toLowerCase()) ? name : `${prefix}.${name}`;
