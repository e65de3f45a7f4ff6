import type { INodeProperties } from 'n8n-workflow';

import { isNone } from '../parse/cellText';
import { numberIn } from '../parse/numberText';
import type { Parser } from '../parse/scalars';
import { Problem, quote } from '../problem';
import type { Kind } from './expression';
import type { Field, Values } from './values';

/** A parameter of this kind: empty text, unless `more` says otherwise. */
const fieldOf =
	<Of extends Kind>(kind: Of) =>
	(displayName: string, name: string, more?: Partial<INodeProperties>): Field<Of> => ({
		displayName,
		name,
		type: 'string',
		kind,
		default: '',
		...more,
	});

export const target = fieldOf('target');
export const setting = fieldOf('setting');
export const inputData = fieldOf('input');

export const toggle = (label: string, name: string, description: string, isOn = false): Field =>
	setting(label, name, { type: 'boolean', default: isOn, description });

export const notice = (name: string, text: string): Field =>
	setting(text, name, { type: 'notice' });

/** The name of something that is made if it is missing. */
export const nameOfNew = (example: string, description: string): Field =>
	target('Name', 'name', { required: true, placeholder: `e.g. ${example}`, description });

export const prefixField = target('Path Starts With', 'prefix', { placeholder: 'e.g. invoices/' });

export const limitField = (label: string, name: string, meaning: string): Field =>
	setting(label, name, {
		type: 'number',
		default: 10,
		description: `${meaning}. Empty keeps the limit, and the word (none) lifts it.`,
	});

/** The option as BCTRL's field of this key, or no field if it is empty. */
export function readLimit(
	{ options }: Values,
	field: Field,
	parse: Parser<number>,
	key = field.name,
): Record<string, number | null> {
	const limit = options.optional(field, (value) => (isNone(value) ? null : parse(value)));
	return limit === undefined ? {} : { [key]: limit };
}

export const cents: Parser<number> = (value) => {
	const dollars = typeof value === 'string' ? numberIn(value.replace('$', ''), false) : value;
	// In binary, 19.99 * 100 is a little under 1999.
	const result = typeof dollars === 'number' ? Number((dollars * 100).toPrecision(15)) : NaN;
	if (Number.isSafeInteger(result) && result >= 0) return result;
	throw new Problem(`cannot be ${quote(value)}`, 'Enter 0 or more, with at most two decimals');
};
