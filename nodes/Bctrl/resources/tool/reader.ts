import { Problem, unlessMissing } from '../../problem';
import type { Client } from '../../http/client';
import { pages, type List } from '../../http/pager';
import { isTool, type Target, type Tool } from '../../http/request';
import { toolPath } from '../../http/versions';

/** One page of the list takes about as long as this many single reads. */
const READS_PER_PAGE = 32;

/** The share of the single reads' time that may go on pages that turn out to be of no use. */
const STAKE = 0.2;

interface Listing {
	/** The wanted tools that were seen, by ID and by name. */
	tools: Map<string, Tool>;
	isComplete: boolean;
}

/** What one run needs from one Space. */
interface Shelf {
	wanted: Set<string>;
	mustList: boolean;
	listing?: Promise<Listing>;
	reads: Map<string, Promise<Tool>>;
}

export const toolList = (space?: string): List<Tool> => ({
	path: '/v1/tools',
	space,
	isEntry: isTool,
});

/** Reads the tools that one run needs: from the list when they are many, otherwise one by one. */
export class ToolFinder {
	private readonly shelves = new Map<string | undefined, Shelf>();

	/** IDs and names written to in this run. Not kept per Space, which items may spell differently. */
	private readonly stale = new Set<string>();

	constructor(private readonly client: Client) {}

	/** Announces a later `get` or `find`. */
	want(target: Target): void {
		const shelf = this.shelf(target);
		shelf.wanted.add(target.ref);
		shelf.mustList ||= this.isOnlyInList(target);
	}

	async get(target: Target, path = toolPath(target.ref)): Promise<Tool> {
		const listed = (await this.listing(target)).tools.get(target.ref);
		const isStale = this.stale.has(target.ref);
		if (listed && !isStale) return listed;

		if (this.isOnlyInList(target)) {
			if (listed) return await this.client.read({ path: toolPath(listed.id) }, isTool);
			throw new Problem(`There is no tool named "${target.ref}"`, "Check the name and 'Space'", {
				httpStatus: 404,
			});
		}
		const { reads } = this.shelf(target);
		const earlier = isStale ? undefined : reads.get(target.ref);
		const read = earlier ?? this.client.read({ path, space: target.space }, isTool);
		reads.set(target.ref, read);
		return await read;
	}

	/** Like `get`, but a missing tool is an answer. */
	async find(target: Target): Promise<Tool | undefined> {
		const { tools, isComplete } = await this.listing(target);
		const isAbsent = isComplete && !tools.has(target.ref) && !this.stale.has(target.ref);
		return isAbsent ? undefined : await this.get(target).catch(unlessMissing);
	}

	/** Comes before a write, since even one that fails may take effect. */
	invalidate(target: Target, tool?: Tool): void {
		this.stale.add(target.ref);
		if (tool) this.stale.add(tool.id).add(tool.name);
	}

	/** Learns the ID of a tool that appeared after the listing: the one given, or else from the list. */
	async discover(target: Target, created?: Tool): Promise<void> {
		if (!this.isOnlyInList(target)) return;
		const { space, ref } = target;
		const tool = created ?? (await this.list(space, new Set([ref]), Infinity)).tools.get(ref);
		if (tool) (await this.listing(target)).tools.set(ref, tool);
	}

	isOnlyInList({ isName }: Target): boolean {
		return isName && !this.client.version.namesInPaths;
	}

	private shelf({ space }: Target): Shelf {
		const shelf = this.shelves.get(space) ?? {
			wanted: new Set(),
			mustList: false,
			reads: new Map(),
		};
		this.shelves.set(space, shelf);
		return shelf;
	}

	private async listing(target: Target): Promise<Listing> {
		const shelf = this.shelf(target);
		return await (shelf.listing ??= this.listIfUseful(target.space, shelf));
	}

	private async listIfUseful(space: string | undefined, shelf: Shelf): Promise<Listing> {
		if (shelf.mustList) return await this.list(space, shelf.wanted, Infinity);
		const nothing: Listing = { tools: new Map(), isComplete: false };
		if (!this.client.version.listMatchesGet || shelf.wanted.size < READS_PER_PAGE) return nothing;
		// Only a short cut: a key that may not list can still read.
		return await this.list(space, shelf.wanted, STAKE).catch(() => nothing);
	}

	/** Pages on for as long as the stake and the tools found pay for the pages read. */
	private async list(
		space: string | undefined,
		refs: Set<string>,
		stake: number,
	): Promise<Listing> {
		const tools = new Map<string, Tool>();
		// BCTRL does not say what a list without a Space covers, and a name is unique only within one.
		const list = { ...toolList(space), query: space ? {} : { spaceId: 'default' } };
		let cost = 0;
		for await (const { data, nextCursor } of pages(this.client, list)) {
			for (const tool of data) {
				for (const ref of [tool.id, tool.name]) if (refs.has(ref)) tools.set(ref, tool);
			}
			if (!nextCursor) return { tools, isComplete: true };
			cost += READS_PER_PAGE;
			if (tools.size === refs.size || cost >= refs.size * stake + tools.size) break;
		}
		return { tools, isComplete: false };
	}
}
