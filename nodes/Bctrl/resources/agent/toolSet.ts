import { sameMembers } from '../../json';

export const MAX_TOOLS = 100;

export const TOOL_ACTIONS = ['add', 'remove', 'replace'] as const;

export interface ToolChange {
	action: (typeof TOOL_ACTIONS)[number];
	id: string;
	name: string;
}

/** What a new version does, by the tools' names. */
export type ToolNames = Record<'tools' | 'added' | 'removed', string[]>;

/** The tools that an Agent is to have. A version may list a tool by its name or by its ID. */
export class ToolSet {
	readonly ids: string[];
	/** The tools that go only because a replacement lacks them. */
	readonly dropped: ToolChange[];
	private readonly idByName: Map<string, string>;
	private readonly nameById: Map<string, string>;
	private readonly before: string[];

	/**
	 * Applies the changes in order. All those that replace make one new set.
	 * @param held The promoted version's tools, each as a change that keeps it or takes it out.
	 */
	constructor(held: ToolChange[], changes: ToolChange[]) {
		const all = [...held, ...changes];
		this.idByName = new Map(all.map(({ name, id }) => [name, id]));
		this.nameById = new Map(all.map(({ name, id }) => [id, name]));
		this.before = held.map(({ id }) => id);
		const firstReplace = all.findIndex(({ action }) => action === 'replace');
		const ids = new Set<string>();
		for (const { action, id } of all.slice(Math.max(firstReplace, 0))) {
			if (action === 'remove') ids.delete(id);
			else ids.add(id);
		}
		this.ids = [...ids];
		const named = new Set(all.filter(({ action }) => action === 'remove').map(({ id }) => id));
		this.dropped = held.filter(({ id }) => !ids.has(id) && !named.has(id));
	}

	get names(): ToolNames {
		const { ids, before } = this;
		return {
			tools: this.namesOf(ids),
			added: this.namesOf(ids.filter((id) => !before.includes(id))),
			removed: this.namesOf(before.filter((id) => !ids.includes(id))),
		};
	}

	equals(listed: string[]): boolean {
		return sameMembers(this.ids, this.idsOf(listed));
	}

	/** The tools that a draft adds or removes, and that this set does not. */
	otherChangesIn(listed: string[]): string[] {
		const draft = this.idsOf(listed);
		return this.namesOf(
			[...new Set([...this.before, ...draft])].filter((id) =>
				[this.before, this.ids].every((tools) => tools.includes(id) !== draft.includes(id)),
			),
		);
	}

	private idsOf(listed: string[]): string[] {
		return listed.map((entry) => this.idByName.get(entry) ?? entry);
	}

	private namesOf(ids: string[]): string[] {
		return ids.map((id) => this.nameById.get(id) ?? id).sort();
	}
}
