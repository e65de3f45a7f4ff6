import type { Client } from '../http/client';
import { quote, trimmed, type Parser } from '../parse/scalars';
import { Problem } from '../problem';

/** One of BCTRL's objects, as a user names it. */
export interface Reference {
	/** The ID of its Space. An object that is given by its ID needs none. */
	space?: string;
	ref: string;
	isName: boolean;
}

export interface Kind {
	/** What its IDs start with, such as "tool". */
	idPrefix: string;
	/** The same text for all names of one object. Beside IDs, that is its ID if it has one. */
	identify?(client: Client, name: Reference, isBesideIds: boolean): Promise<string>;
}

export interface Subject extends Reference {
	kind: Kind;
}

/** The same text for references that are alike, in one account. */
export const addressOf = ({ account }: Client, { space, ref }: Omit<Reference, 'isName'>): string =>
	`${account}/${space}/${ref}`;

export const isIdOf = ({ idPrefix }: Kind, ref: string): boolean =>
	ref.startsWith(`${idPrefix}_u`) && /^[\w-]{22}$/.test(ref.slice(idPrefix.length + 2));

/** For a field that takes no name. */
export const idOf =
	(kind: Kind): Parser<string> =>
	(value) => {
		const id = trimmed(value);
		if (isIdOf(kind, id)) return id;
		const hint = `Enter a whole ID, which starts with "${kind.idPrefix}_u"`;
		throw new Problem(`cannot be ${quote(id)}`, hint);
	};
