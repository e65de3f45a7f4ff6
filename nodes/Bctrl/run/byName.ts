// Finds and makes the things that BCTRL keeps under a unique name.
import type { Client } from '../http/client';
import { collect, type List } from '../http/pager';
import { objectWith, type ApiRequest } from '../http/request';
import { sameJson } from '../json';
import { byKey, remembered } from '../memo';
import { hasStatus, Problem, quote } from '../problem';
import { eachItem, type Item, type Operation, type Work } from './operation';
import type { Output } from './output';
import type { Progress } from './progress';
import { addressKey } from './reference';

export type Entry = { id: string };

/** A POST to the list's path makes one. */
export interface Catalog<T> extends List<T> {
	/** The field that holds the name. */
	key: keyof T;
	/** False for an entry that does not count. */
	matches?(entry: T): boolean;
}

/** For `client.once`: what earlier items of the run have written. */
export const idsDone = (): Set<string> => new Set();

const NAME_IS_HELD =
	'Another one, even one that is archived or being deleted, may hold its name or External ID';

const folded = (name: string): string =>
	name
		.normalize('NFKC')
		.replace(/\p{Cf}/gu, '')
		.replace(/\s+/g, ' ')
		.toLowerCase();

type Index<T> = { byId: Map<string, T>; namesakes: Map<string, T[]> };

async function readIndex<T extends Entry>(client: Client, catalog: Catalog<T>): Promise<Index<T>> {
	const entries = await collect(client, catalog, Infinity, catalog.matches);
	const namesakes = byKey(entries, (entry) => folded(String(entry[catalog.key] ?? '')));
	return { byId: new Map(entries.map((entry) => [entry.id, entry])), namesakes };
}

/** Refuses a name that differs from another only in letter case or spacing, which is more likely a typo than a new thing. */
function pick<T>({ namesakes }: Index<T>, { key }: Catalog<T>, name: string): T | undefined {
	const entries = namesakes.get(folded(name)) ?? [];
	const found = entries.find((entry) => String(entry[key]).normalize() === name.normalize());
	if (found || entries.length === 0) return found;
	throw new Problem(
		`${quote(name)} differs from ${quote(entries[0][key])}, which exists, only in letter case or spacing`,
		'Use that spelling, or a name that differs more',
	);
}

/** By ID or name. All items share one reading of the list. */
export async function findIn<T extends Entry>(
	client: Client,
	catalog: Catalog<T>,
	ref: string,
): Promise<T | undefined> {
	const index = await client.once(readIndex<T>, catalog);
	return index.byId.get(ref) ?? pick(index, catalog, ref);
}

/** Makes it once, however many items and executions ask at the same moment. */
export async function findOrCreate<T extends Entry>(
	client: Client,
	catalog: Catalog<T>,
	name: string,
	request: Pick<ApiRequest, 'body' | 'holdsSecret'>,
	progress: Progress,
): Promise<{ found: T; isNew: boolean }> {
	const { path, space, isEntry } = catalog;
	const creation = progress.step('create');
	const index = await client.once(readIndex<T>, catalog);
	let found = pick(index, catalog, name);
	// A request that got no answer is sent again, to learn whether it was the one that made it.
	if (!found || creation.unconfirmed === 'unanswered') {
		found = await client
			.write<T>({ ...request, method: 'POST', path, space }, isEntry, creation)
			.catch(async (error: unknown): Promise<T> => {
				if (!hasStatus(error, 409)) throw error;
				const theirs = pick(await readIndex(client, catalog), catalog, name);
				if (!theirs) throw error.at(quote(name)).with(NAME_IS_HELD);
				return theirs;
			});
		remembered(index.namesakes, folded(name), () => []).unshift(found);
	}
	return { found, isNew: creation.resultId === found.id };
}

/** Makes the items that name one thing take turns, and fails them all if they want it with different values. */
export function sharedByItems<T extends Entry>(
	{ client }: Item,
	catalog: Catalog<T>,
	name: string,
	values: unknown,
): Pick<Work, 'claims' | 'changes' | 'precheck'> {
	const keyOf = (ref: string) => addressKey(client, { space: catalog.space, ref });
	const hint = 'Give those items the same values, or each a name of its own';
	return {
		claims: { key: keyOf(name.normalize()), label: quote(name), values, hint },
		changes: keyOf(folded(name)),
		// Refuses a name that is nearly another's before any item is written.
		precheck: () => findIn(client, catalog, name),
	};
}

export const upsertEntry = (resource: string) => ({
	name: 'Create or Update',
	value: 'upsert',
	action: `Create or update ${resource}`,
	description: 'Create a new record, or update the current one if it already exists (upsert)',
});

export interface Form extends Pick<Operation, 'resource' | 'fields' | 'options'> {
	description: string;
}

/** Gives the fields that a thing is to have, from those that it has. */
type Change<T> = (held: Partial<T>) => Partial<T>;

const fits = <T>(held: T, change: Change<T>): boolean =>
	sameJson({ ...held, ...change(held) }, held);

interface GetOrCreate<T> extends Form {
	read(item: Item): {
		catalog: Catalog<T>;
		name: string;
		change: Change<T>;
		/** Fields that have a route of their own, below the thing's. */
		part?: { route: string; fields: object };
	};
}

export function getOrCreateOperation<T extends Entry>(traits: GetOrCreate<T>): Operation {
	const { description, read, ...form } = traits;
	const action = `Get or create ${form.resource}`;
	const plan = eachItem((item) => {
		const { client } = item;
		const { catalog, name, change, part } = read(item);
		const body = { [catalog.key]: name, ...change({}) };
		async function run(progress: Progress<{ action: string }>): Promise<Output> {
			/** Writes only if it differs, and builds on it as it is now. */
			async function update(path: string, wanted: Change<T>): Promise<T> {
				const held = await client.read({ path }, objectWith<T>());
				if (fits(held, wanted)) return held;
				progress.notes.action = 'updated';
				const request = { method: 'PATCH', path, body: wanted(held) } as const;
				return client.write(request, objectWith<T>(), progress.step(path));
			}
			const { found, isNew } = await findOrCreate(client, catalog, name, { body }, progress);
			const path = `${catalog.path}/${found.id}`;
			const held = fits(found, change) ? found : await update(path, change);
			if (part) await update(`${path}/${part.route}`, () => part.fields);
			const done = isNew ? 'created' : (progress.notes.action ?? 'unchanged');
			return { json: { action: done, [form.resource]: held } };
		}
		return { ...sharedByItems(item, catalog, name, [body, part]), sends: [body, part], run };
	});
	return {
		...form,
		entry: { name: 'Get or Create', value: 'getOrCreate', action, description },
		plan,
	};
}
