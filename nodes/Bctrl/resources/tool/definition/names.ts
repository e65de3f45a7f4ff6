import type { Field } from '../../../form/values';
import { quote, trimmed, upTo, type Parser } from '../../../parse/scalars';
import { Problem } from '../../../problem';

export const TOOL_NAME = /^[a-z][a-z0-9]*([._-][a-z0-9]+)+$/;

/** A name as it was typed, which may yet get a namespace or be fixed. */
export const typedName = upTo(200, trimmed);

export const toolName: Parser<string> = (value) => {
	const name = typedName(value);
	if (TOOL_NAME.test(name)) return name;
	throw notAToolName(name, suggestName(name));
};

export const notAToolName = (name: string, suggestion?: string): Problem =>
	new Problem(
		`cannot be ${quote(name)}: it takes two or more lowercase words joined by a dot, hyphen or underscore`,
		suggestion ? `Try "${suggestion}"` : 'Write each word with the letters a to z',
	);

/** The nearest name that BCTRL takes. There is none if a part between dots would be lost, as the rest may name another tool. */
export function suggestName(name: string): string | undefined {
	if (TOOL_NAME.test(name)) return name;
	const latin = name.normalize('NFKD').replace(/\p{M}/gu, '');
	const isLost = (part: string): boolean => !(/\p{L}/u.test(part) ? /[a-z]/i : /\d/).test(part);
	const parts = latin.split('.').filter(Boolean);
	if (parts.length === 0 || parts.some(isLost)) return undefined;
	const joined = latin
		.replace(/([a-z0-9])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, '$1$2_')
		.toLowerCase()
		.replace(/[^a-z0-9]+/g, (gap) => (gap.includes('.') ? '.' : gap === '-' ? gap : '_'))
		.replace(/^[._-]|[._-]$/g, '');
	return TOOL_NAME.test(joined) ? joined : `my.${joined}`;
}

export const baseNamespaceField: Field = {
	displayName: 'Namespace',
	name: 'namespace',
	type: 'string',
	kind: 'target',
	default: '',
	placeholder: 'e.g. billing',
};

export const namespace: Parser<string> = (value) => {
	const name = upTo(198, trimmed)(value).replace(/\.\*?$/, '');
	if (TOOL_NAME.test(`${name}.x`)) return name;
	throw new Problem(
		`cannot be ${quote(value)}`,
		'Use lowercase words joined by a hyphen or underscore, such as billing or sales-eu',
	);
};

export const isUnder = (prefix: string | undefined, name: string): boolean =>
	!prefix || name.startsWith(`${prefix}.`);

/** A prefix in other letter case is replaced, as 'Fix Names' would make "sales_force" of "SalesForce". */
export function inNamespace(prefix: string | undefined, name: string): string {
	if (!prefix) return name;
	return `${prefix}.${isUnder(prefix, name.toLowerCase()) ? name.slice(prefix.length + 1) : name}`;
}
