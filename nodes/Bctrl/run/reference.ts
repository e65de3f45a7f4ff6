import type { Client } from '../http/client';
import { trimmed, type Parser } from '../parse/scalars';
import { Problem, quote } from '../problem';

/** One of BCTRL's objects, by its ID or name. */
export interface Address {
	/** The ID of its Space. An object that is given by its ID needs none. */
	space?: string;
	ref: string;
}

export interface Reference extends Address {
	isName: boolean;
}

/** The same text for addresses that are alike, in one account. */
export const addressKey = ({ account }: Client, { space, ref }: Address): string =>
	`${account}/${space}/${ref}`;

export const isIdOf = (prefix: string, ref: string): boolean =>
	ref.startsWith(`${prefix}_u`) && /^[\w-]{22}$/.test(ref.slice(prefix.length + 2));

/** For a field that takes no name. */
export const idOf =
	(prefix: string): Parser<string> =>
	(value) => {
		const id = trimmed(value);
		if (isIdOf(prefix, id)) return id;
		const hint = `Enter a whole ID: "${prefix}_u" and 22 more characters`;
		throw new Problem(`cannot be ${quote(id)}`, hint);
	};
