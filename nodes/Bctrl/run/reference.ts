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
	/** Undefined when nothing has that name. A kind without names has no need of it. */
	findId?(client: Client, name: Reference): Promise<string | undefined>;
}

export interface Subject extends Reference {
	kind: Kind;
}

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
