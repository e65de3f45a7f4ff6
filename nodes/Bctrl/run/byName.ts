// For things that BCTRL keeps under a unique name, and that a run makes only if they are missing.
import type { Client } from '../http/client';
import { collect, type List } from '../http/pager';
import type { ApiRequest } from '../http/request';
import { remembered } from '../memo';
import { quote } from '../parse/scalars';
import { hasStatus, Problem } from '../problem';
import type { Item, Work } from './operation';
import type { Progress } from './progress';
import { addressKey } from './reference';

export interface Catalog<T> {
	/** A POST to its path makes one. */
	list: List<T>;
	/** False for an entry that no longer holds its name. */
	nameOf(entry: T): string | false;
}

const folded = (name: string): string =>
	name
		.normalize('NFKC')
		.replace(/\p{Cf}/gu, '')
		.replace(/\s+/g, ' ')
		.toLowerCase();

async function readNamesakes<T>(
	client: Client,
	{ list, nameOf }: Catalog<T>,
): Promise<Map<string, T[]>> {
	const namesakes = new Map<string, T[]>();
	for (const entry of await collect(client, list)) {
		const name = nameOf(entry);
		if (name) remembered(namesakes, folded(name), () => []).push(entry);
	}
	return namesakes;
}

/** Refuses a name that differs from another only in letter case or spacing, which is more likely a typo than a new thing. */
function pick<T>(namesakes: Map<string, T[]>, { nameOf }: Catalog<T>, name: string): T | undefined {
	const entries = namesakes.get(folded(name)) ?? [];
	const found = entries.find((entry) => String(nameOf(entry)).normalize() === name.normalize());
	if (found || entries.length === 0) return found;
	throw new Problem(
		`${quote(name)} differs from ${quote(nameOf(entries[0]))}, which exists, only in letter case or spacing`,
		'Use that spelling, or a name that differs more',
	);
}

/** Makes it once, however many items and executions ask at the same moment. */
export async function findOrCreate<T extends { id: string }>(
	client: Client,
	catalog: Catalog<T>,
	name: string,
	request: Pick<ApiRequest, 'body' | 'holdsSecret'>,
	progress: Progress,
): Promise<{ found: T; isNew: boolean }> {
	const { path, space, isEntry } = catalog.list;
	const creation = progress.step('create');
	const namesakes = await client.once(readNamesakes<T>, catalog);
	let found = pick(namesakes, catalog, name);
	// A request that got no answer is sent again, to learn whether it was the one that made it.
	if (!found || creation.unconfirmed === 'unanswered') {
		found = await client
			.write<T>({ ...request, method: 'POST', path, space }, isEntry, creation)
			.catch(async (error: unknown): Promise<T> => {
				const theirs =
					hasStatus(error, 409) && pick(await readNamesakes(client, catalog), catalog, name);
				if (!theirs) throw error;
				return theirs;
			});
		remembered(namesakes, folded(name), () => []).unshift(found);
	}
	return { found, isNew: creation.resultId === found.id };
}

/** Makes the items that name one thing take turns, and fails them all if they want it with different values. */
export function sharedByItems<T>(
	{ client }: Item,
	catalog: Catalog<T>,
	name: string,
	values: unknown = null,
): Pick<Work, 'claims' | 'changes' | 'precheck'> {
	const keyOf = (ref: string): string => addressKey(client, { space: catalog.list.space, ref });
	const hint = 'Give those items the same values, or each a name of its own';
	return {
		claims: { key: keyOf(name.normalize()), label: quote(name), values, hint },
		changes: keyOf(folded(name)),
		// Refuses a name that is nearly another's before any item is written.
		precheck: async () => pick(await client.once(readNamesakes<T>, catalog), catalog, name),
	};
}
