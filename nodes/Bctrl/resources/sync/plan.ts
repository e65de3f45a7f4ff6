import type { Client } from '../../http/client';
import { LARGEST_PAGE } from '../../http/pager';
import { byKey, groupBy } from '../../memo';
import { Problem, quote } from '../../problem';
import { withoutConflicts } from '../../run/conflicts';
import type { Run } from '../../run/operation';
import type { Reference } from '../../run/reference';
import { Deletions, readHolders } from '../deletion/deletions';
import { spaceName } from '../space/locator';
import type { DefinedTool } from '../tool/definition/form';
import { withDefaults } from '../tool/definition/settings';
import { toolReader } from '../tool/reader';
import { byName, implementationOf, isSyncable, secretKey, type Tool } from '../tool/routes';
import { decide, type Decision, type Wanted } from '../tool/writer';
import type { SyncSettings } from './form';
import { wasWritten } from './sources';

/** The rows for one account, Space and Namespace. It succeeds or fails apart from other sets. */
export interface RowSet {
	client: Client;
	space?: string;
	namespace?: string;
	/** The items that give its rows. */
	items: number[];
	/** A row that may be one of its own names no valid Space or Namespace. */
	mayLackRow?: boolean;
	/** Fails the item of each row that is not valid. */
	readRows(): Promise<Row[]>;
	/** Tells the tools of a BCTRL Tool Server. Deleting those needs no allowance. */
	serves?(tool: Tool): boolean;
}

export type Row = DefinedTool & Pick<Wanted, 'vet'>;

/** What becomes of the tool of a row. */
export interface Step {
	name: string;
	/** The items that have this row. */
	items: number[];
	/** Its job's, which is the same on every try. */
	key: string;
	/** The tool that it is renamed from, if that still exists. */
	former?: Tool;
	wanted: Wanted;
	decision: Decision;
}

export interface Removal {
	tool: Tool;
	/** The row that says Delete, or that renames it. Undefined for a tool that has no row. */
	row?: Step;
	successor?: string;
}

export interface SetPlan {
	set: RowSet;
	/** The same on every run and try. */
	key: string;
	spaceName?: string;
	saves: Step[];
	/** The rows that say Delete, and whose tool is gone. */
	settled: Step[];
	deletions: Deletions<Removal>;
	/** The tools that it holds at present. */
	size: number;
	withoutRow: Tool[];
}

/** Plans the sets of one Space, and writes nothing. */
export async function planSpace(
	run: Run,
	sets: RowSet[],
	settings: SyncSettings,
): Promise<SetPlan[]> {
	const [{ client, space }] = sets;
	const ownerOf = ownerAmong(sets);
	const reading = Promise.all(sets.map(async (set) => set.readRows())).then((rows) =>
		byKey(rows.flat(), ({ definition }) => definition.name),
	);
	const isOwned = (tool: Tool): boolean => {
		const owner = ownerOf(tool.name);
		return owner !== undefined && (owner.serves ?? isSyncable)(tool);
	};

	// The list arrives while the rows are read.
	const expected = sets.flatMap(({ items }) => items).length;
	const listing = toolReader(client).all(space, expected);
	// Beside a list of several pages, reading the Agents in case costs little and saves a round trip.
	if (settings.deleteMissing && expected > LARGEST_PAGE) {
		client.once(readHolders, space).catch(() => undefined);
	}
	const naming = space === undefined ? undefined : spaceName(client, space);
	await Promise.allSettled([reading, listing]);
	const [rows, existing] = [await reading, await listing];

	const stepsOf = byKey(await decideRows(run, rows), ({ name }) => ownerOf(name));
	const owned = existing.filter(isOwned).sort(byName);
	const toolsOf = byKey(owned, ({ name }) => ownerOf(name));
	const plans = sets.map(async (set): Promise<SetPlan> => {
		const [steps, tools] = [stepsOf.get(set) ?? [], toolsOf.get(set) ?? []];
		// The tool of an invalid row would look as if it had none.
		const isValid = !set.mayLackRow && !set.items.some(run.hasFailed);
		const renames = steps.flatMap((row) =>
			row.former ? { tool: row.former, row, successor: row.name } : [],
		);
		const renamed = new Set(renames.map(({ tool }) => tool.name));
		const withoutRow = tools.filter(({ name }) => isValid && !rows.has(name) && !renamed.has(name));
		const marked = steps.filter(({ wanted }) => 'isDeleted' in wanted.settings);
		const removals = [
			...renames,
			...marked.flatMap((row) =>
				row.decision.existing ? { tool: row.decision.existing, row } : [],
			),
			...(settings.deleteMissing ? withoutRow.map((tool) => ({ tool })) : []),
		];
		return {
			set,
			withoutRow,
			size: tools.length,
			spaceName: await naming,
			key: `${client.connection.subaccountId}/${space}/${set.namespace ?? ''}`,
			saves: steps.filter(({ wanted }) => !('isDeleted' in wanted.settings)),
			settled: marked.filter(({ decision }) => !decision.existing),
			deletions: await new Deletions<Removal>(client, space, settings).plan(removals),
		};
	});
	return Promise.all(plans);
}

/** Of "sales" and "sales.eu", the second owns the tools under it. */
function ownerAmong(sets: RowSet[]): (name: string) => RowSet | undefined {
	const byNamespace = new Map(sets.map((set) => [set.namespace, set]));
	return (name) => {
		for (let end = name.lastIndexOf('.'); end > 0; end = name.lastIndexOf('.', end - 1)) {
			const set = byNamespace.get(name.slice(0, end));
			if (set) return set;
		}
		return byNamespace.get(undefined);
	};
}

/** Rows that are alike count once. */
async function decideRows(run: Run, rows: Map<string, Row[]>): Promise<Step[]> {
	const repeated = [...rows.values()].filter((same) => same.length > 1).flat();
	withoutConflicts(run, repeated, ({ definition }) => ({
		key: definition.name,
		label: `The tool ${quote(definition.name)}`,
		values: withDefaults(definition),
		hint: 'Keep one of its rows, or give each a name of its own',
	}));
	const decided = await run.check([...rows.values()].flat(), async (row) => {
		const { index, isInList, client, tool, definition, vet } = row;
		const { name, isDeleted, source } = definition;
		const former = await formerOf(row, rows);
		// A blank Signing Secret keeps the secret through a rename too.
		const inherited = definition.url && former?.implementation?.[secretKey(client.version)];
		const inherits = inherited && definition.authSecret === undefined;
		const settings = inherits ? { ...definition, authSecret: inherited } : definition;
		const hasSource = (existing: Tool) => wasWritten(run.context, existing, source);
		const wanted = { reference: tool, settings, resetsRest: true, hasSource, vet };
		const decision: Decision = isDeleted
			? { existing: await findDeletable(client, tool), action: 'unchanged', changes: {} }
			: await decide(client, wanted);
		const key = isInList ? `sync ${name} (item ${index})` : `${index}`;
		return { name, key, former, wanted, decision };
	});
	const renames = decided.flatMap(({ index, name, former }) =>
		former ? { index, name, former } : [],
	);
	withoutConflicts(run, renames, ({ name, former }) => ({
		key: former.id,
		label: `'Renamed From' ${quote(former.name)}`,
		cause: 'stands in the rows of several tools',
		values: name,
		hint: 'Keep it in the row of the one that takes its place',
	}));
	const valid = decided.filter(({ index }) => !run.hasFailed(index));
	return groupBy(valid, ({ name }) => name).map((same) => ({
		...same[0],
		items: [...new Set(same.map(({ index }) => index))],
	}));
}

async function findDeletable(client: Client, reference: Reference): Promise<Tool | undefined> {
	const existing = await toolReader(client).find(reference);
	if (!existing || isSyncable(existing)) return existing;
	throw new Problem(
		`${quote(existing.name)} is built in, or served by an n8n workflow, so Sync neither deletes nor renames it`,
		'Take it out of the table. Tool > Delete removes a served tool',
	);
}

/** The tool that a row renames, if that is still to be done. */
async function formerOf(
	{ client, tool, definition }: DefinedTool,
	rows: Map<string, unknown>,
): Promise<Tool | undefined> {
	const { name, renamedFrom, source, sourceTurnId } = definition;
	if (!renamedFrom) return undefined;
	if (rows.has(renamedFrom)) {
		throw new Problem(
			`The row of ${quote(name)} has ${quote(renamedFrom)} under 'Renamed From', but that name has a row too`,
			'Make one rename in each run, to a name that no tool has: in a chain the last one first, and in a swap by way of a third name. Empty the cell once its rename is done',
		);
	}
	const former = await findDeletable(client, { ...tool, ref: renamedFrom });
	const successor = await toolReader(client).find(tool);
	// One that was made after its successor is another tool, which has taken the free name.
	if (!former || Date.parse(`${former.createdAt}`) > Date.parse(`${successor?.createdAt}`)) return;
	if (implementationOf(former).type === 'webhook' || (source ?? sourceTurnId)) return former;
	throw new Problem(
		`${quote(former.name)} would be lost, as BCTRL never returns a tool's source or turn`,
		`Fill in Source or Turn ID in the row of ${quote(name)}`,
	);
}
