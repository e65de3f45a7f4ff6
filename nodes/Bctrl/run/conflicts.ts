// The one check for several items that name the same thing.
import { sameJson } from '../json';
import { groupBy } from '../memo';
import { listed, Problem } from '../problem';

/** A thing that an item names. */
export interface Claim {
	/** The same for all that name it. */
	key: string;
	/** What a message calls it. */
	label: string;
	/** What all that name it must agree on. Without this, only the first may name it. */
	values?: unknown;
	/** What is wrong if they do not, unless the usual words will do. */
	cause?: string;
	hint: string;
}

interface Failing {
	fail(items: number[], problem: Problem): void;
}

/** Fails the items whose claims conflict, and gives the entries of the others. */
export function withoutConflicts<Entry extends { index: number }>(
	run: Failing,
	entries: Entry[],
	claimsOf: (entry: Entry) => Claim | Claim[] | undefined,
): Entry[] {
	const claims = entries.flatMap((entry) =>
		[claimsOf(entry) ?? []].flat().map((claim) => ({ claim, index: entry.index })),
	);
	const failed = new Set<number>();
	for (const group of groupBy(claims, ({ claim }) => claim.key)) {
		const [{ claim: first }, ...later] = group;
		const isExclusive = first.values === undefined;
		if (later.every(({ claim }) => !isExclusive && sameJson(claim.values, first.values))) continue;

		const items = [...new Set(group.map(({ index }) => index))];
		const cause = first.cause ?? (isExclusive ? 'is given more than once' : 'has different values');
		const message = `${first.label} ${cause}, in ${items.length > 1 ? 'items' : 'item'} ${listed(items.map(String))}`;
		const refused = (isExclusive ? later : group).map(({ index }) => index);
		run.fail(refused, new Problem(message, first.hint));
		for (const index of refused) failed.add(index);
	}
	return entries.filter(({ index }) => !failed.has(index));
}
