import { sameMembers } from '../../json';

export const MAX_TOOLS = 100;

export const TOOL_ACTIONS = ['add', 'remove', 'replace'] as const;

export interface ToolChange {
	action: (typeof TOOL_ACTIONS)[number];
	id: string;
	name: string;
}

/** The tools that an Agent is to have. A version may list a tool by its name or by its ID. */
export class ToolSet {
	readonly ids: string[];
	private readonly idByName: Map<string, string>;
	private readonly before: string[];

	/** Applies the changes in order. All those that replace make one new set. */
	constructor(listed: string[], changes: ToolChange[]) {
		this.idByName = new Map(changes.map(({ name, id }) => [name, id]));
		this.before = this.idsOf(listed);
		const firstReplace = changes.findIndex(({ action }) => action === 'replace');
		const ids = new Set(firstReplace < 0 ? this.before : []);
		for (const { action, id } of changes.slice(Math.max(firstReplace, 0))) {
			if (action === 'remove') ids.delete(id);
			else ids.add(id);
		}
		this.ids = [...ids];
	}

	equals(listed: string[]): boolean {
		return sameMembers(this.ids, this.idsOf(listed));
	}

	/** The tools that a draft adds or removes, and that this set does not. */
	otherChangesIn(listed: string[]): string[] {
		const draft = this.idsOf(listed);
		return [...new Set([...this.before, ...draft])].filter((id) =>
			[this.before, this.ids].every((tools) => tools.includes(id) !== draft.includes(id)),
		);
	}

	private idsOf(listed: string[]): string[] {
		return listed.map((entry) => this.idByName.get(entry) ?? entry);
	}
}
