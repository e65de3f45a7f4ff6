import type { Client } from '../../http/client';
import { collect, LARGEST_PAGE, readFromBothEnds } from '../../http/pager';
import { remembered } from '../../memo';
import { Problem, quote, unlessMissing } from '../../problem';
import { addressKey, isIdOf, type Reference } from '../../run/reference';
import { defaultSpaceId } from '../space/locator';
import { isBuiltIn, isTool, toolList, toolPath, type Tool } from './routes';

/** One round of pages takes about as long as this many single reads. */
const READS_PER_ROUND = 32;

/** The share of the single reads' time that may go on pages that hold none of the wanted tools. */
const ALLOWED_WASTE = 0.2;

interface Listing {
	/** The tools that were seen, by ID and by name. */
	tools: Map<string, Tool>;
	/** The whole list was read, so the Space holds no other tool. */
	isComplete?: boolean;
}

/** What one run reads from one Space. */
interface SpaceReads {
	wanted: Set<string>;
	mustList?: boolean;
	listing?: Promise<Listing>;
	builtIns?: Promise<Tool[]>;
	byRef: Map<string, Promise<Tool | undefined>>;
}

export const noSuchTool = ({ ref, isName }: Reference): Problem =>
	new Problem(
		`There is no tool ${isName ? 'named' : 'with the ID'} ${quote(ref)} in the Space`,
		"Check the spelling in 'Tool', and that 'Space' is the right one",
		{ httpStatus: 404 },
	);

/** Reads each tool that a run needs once: from the list when they are many, otherwise one by one. */
export class ToolReader {
	private readonly spaces = new Map<string | undefined, SpaceReads>();

	/** IDs and names that this run has written to, in any Space. They are read afresh each time. */
	private readonly changed = new Set<string>();

	private changesById = false;

	constructor(private readonly client: Client) {}

	/** Announces a later `get` or `find`, so that many can share the list. */
	want(tool: Reference): void {
		const reads = this.readsIn(tool.space);
		reads.wanted.add(tool.ref);
		reads.mustList ||= this.isOnlyInList(tool);
	}

	/** The same for a name or ID as it is typed or listed. */
	wantRef(space: string | undefined, ref: string): Reference {
		const tool = { space, ref, isName: !isIdOf('tool', ref) };
		this.want(tool);
		return tool;
	}

	/** A custom or built-in tool, which must exist. */
	async get(tool: Reference, path?: string): Promise<Tool> {
		const found = await this.findAny(tool, path);
		if (found) return found;
		throw noSuchTool(tool);
	}

	/** Like `find`, but it also finds a built-in tool. */
	async findAny(tool: Reference, path?: string): Promise<Tool | undefined> {
		return (await this.find(tool, path)) ?? (await this.findBuiltIn(tool));
	}

	async find(tool: Reference, path?: string): Promise<Tool | undefined> {
		if (this.changed.has(tool.ref)) return this.readOne(tool);
		const reads = this.readsIn(tool.space);
		return remembered(reads.byRef, tool.ref, async () => {
			const { tools, isComplete } = await (reads.listing ??= this.listIfUseful(tool.space));
			// Without a chosen Space, an ID may be of any Space, and the list shows only one.
			if (tools.has(tool.ref) || (isComplete && tool.isName)) return tools.get(tool.ref);
			return this.readOne(tool, path);
		});
	}

	/** Every tool of a Space, of which about `expected` are there. A later `find` needs no request. */
	async all(space: string | undefined, expected = 0): Promise<Tool[]> {
		const listing = await this.list(space, expected, () => true);
		this.readsIn(space).listing = Promise.resolve(listing);
		return [...new Set(listing.tools.values())];
	}

	/** For a job's `changes`. A name is looked up only if another job gives an ID. */
	orderKey(tool: Reference): () => Promise<string> {
		this.changesById ||= !tool.isName;
		return async () => {
			if (!tool.isName) return tool.ref;
			const found = this.changesById ? await this.find(tool) : undefined;
			// Without a dated API, the default Space's ID is not known, so any two Spaces may be one.
			const space = this.client.version.isDated ? tool.space : undefined;
			return found?.id ?? addressKey(this.client, { ...tool, space });
		};
	}

	/** Comes before a write, since even one that fails may take effect. */
	forget(...refs: string[]): void {
		for (const ref of refs) this.changed.add(ref);
	}

	/** Before dated versions, a path takes no name. */
	isOnlyInList({ isName }: Reference): boolean {
		return isName && !this.client.version.isDated;
	}

	private async readOne(tool: Reference, path = toolPath(tool.ref)): Promise<Tool | undefined> {
		const { space, ref } = tool;
		if (!this.isOnlyInList(tool)) {
			return this.client.read({ path, space }, isTool).catch(unlessMissing);
		}
		return (await this.listWanted(space, new Set([ref]))).tools.get(ref);
	}

	/** BCTRL describes its Get route as serving custom tools, so a built-in may be in the list alone. */
	private async findBuiltIn({ space, ref }: Reference): Promise<Tool | undefined> {
		// Every built-in has a dot in its name, which no ID has.
		if (!ref.includes('.')) return undefined;
		const list = toolList(this.client.version, space);
		const reads = this.readsIn(space);
		reads.builtIns ??= collect(this.client, list, Infinity, isBuiltIn);
		return (await reads.builtIns).find(({ name }) => name === ref);
	}

	private readsIn(space: string | undefined): SpaceReads {
		return remembered(this.spaces, space, () => ({ wanted: new Set(), byRef: new Map() }));
	}

	private async listIfUseful(space: string | undefined): Promise<Listing> {
		const { wanted, mustList } = this.readsIn(space);
		if (mustList) return this.listWanted(space, wanted);
		// An unversioned list may show less of a tool than Get does.
		if (!this.client.version.isDated || wanted.size < READS_PER_ROUND) return { tools: new Map() };
		try {
			return await this.listWanted(space ?? (await defaultSpaceId(this.client)), wanted, true);
		} catch {
			// Only a short cut: a key that may not list can still read.
			return { tools: new Map() };
		}
	}

	/** @param mayGiveUp Stop once the pages cost more than the single reads that they have saved. */
	private async listWanted(space: string | undefined, refs: Set<string>, mayGiveUp = false) {
		const missing = new Set(refs);
		let cost = 0;
		return this.list(space, refs.size, (tools) => {
			for (const ref of tools.flatMap(({ id, name }) => [id, name])) missing.delete(ref);
			cost += READS_PER_ROUND;
			const isWorthIt = cost < refs.size * (1 + ALLOWED_WASTE) - missing.size;
			return missing.size > 0 && (isWorthIt || !mayGiveUp);
		});
	}

	private async list(
		space: string | undefined,
		expected: number,
		goesOn: (tools: Tool[]) => boolean,
	): Promise<Listing> {
		// BCTRL does not promise that a list keeps to the Space in its header.
		const isInSpace = ({ spaceId }: Tool) =>
			!spaceId || spaceId === space || !isIdOf('sp', space ?? '');
		const list = toolList(this.client.version, space);
		const { entries, isComplete } = await readFromBothEnds(this.client, list, {
			isLong: expected > LARGEST_PAGE,
			goesOn: (newest, oldest) => goesOn([...newest, ...oldest].filter(isInSpace)),
		});
		const tools = new Map<string, Tool>();
		for (const tool of entries.filter(isInSpace)) tools.set(tool.id, tool).set(tool.name, tool);
		return { tools, isComplete };
	}
}

const newReader = (client: Client): ToolReader => new ToolReader(client);

export const toolReader = (client: Client): ToolReader => client.once(newReader);
