import type { Client } from '../../http/client';
import { sameJson, sameMembers } from '../../json';
import { quote } from '../../parse/scalars';
import { listed, Problem } from '../../problem';
import { isIdOf, type Reference } from '../../run/reference';
import { notFirstPlanned } from '../../run/removals';
import { toolReader } from '../tool/reader';
import { TURN_ON_APPROVE, type Promotion } from './promotion';
import { readDrafts, type Agent, type AgentVersion } from './routes';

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
class ToolSet {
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

/** All that a version holds besides its tools. */
const SETTINGS = [
	'model',
	'instructions',
	'memory',
	'requireApprovalForPromotion',
	'scope',
] as const;

type Settings = Partial<Pick<AgentVersion, (typeof SETTINGS)[number]>>;

export const hasSettings = (version: AgentVersion, settings: Settings): boolean =>
	SETTINGS.every((key) => sameJson(settings[key] ?? version[key], version[key]));

export interface Wanted extends Promotion {
	changes: ToolChange[];
	/** Those that it lacks stay as they are. */
	settings?: Settings;
	/** The IDs of the only tools that a replacement may take out. */
	mayDrop?: string[];
	/** No draft may be left that lacks the change. */
	coversDrafts?: boolean;
}

export interface Decision {
	agent: Agent;
	tools: ToolSet;
	/** All of them. */
	settings: Settings;
	/** What is missing: a version with these tools and settings, only its promotion, or nothing. */
	needs: 'version' | 'promotion' | 'nothing';
}

export const isAsDecided = (
	version: AgentVersion,
	{ tools, settings }: Pick<Decision, 'tools' | 'settings'>,
): boolean => tools.equals(version.tools) && hasSettings(version, settings);

export const lacksApproval = ({ version }: Agent, { promote, approve }: Promotion): boolean =>
	version.requireApprovalForPromotion && promote && !approve;

export class DraftInTheWay extends Problem {}

/** Names a tool in the Agent's Space, so that its reading can be shared with others. */
export function wantTool(client: Client, { spaceId: space }: Agent, ref: string): Reference {
	const tool = { space, ref, isName: !isIdOf('tool', ref) };
	toolReader(client).want(tool);
	return tool;
}

/** Writes nothing, and throws if the change cannot be made safely. */
export async function decide(client: Client, agent: Agent, wanted: Wanted): Promise<Decision> {
	const tools = new ToolSet(await heldTools(client, agent), wanted.changes);
	if (tools.ids.length > MAX_TOOLS) {
		throw new Problem(
			`The Agent ${quote(agent.name)} would have ${tools.ids.length} tools, and BCTRL allows ${MAX_TOOLS}`,
			'Give it fewer, or remove some first',
		);
	}
	const unplanned = tools.dropped.find(({ id }) => wanted.mayDrop?.includes(id) === false);
	if (unplanned) throw notFirstPlanned(quote(unplanned.name));
	const settings: Settings = Object.fromEntries(
		SETTINGS.map((key) => [key, wanted.settings?.[key] ?? agent.version[key]]),
	);
	const decided = { agent, tools, settings };
	const mustCoverDraft = wanted.coversDrafts && agent.latestVersion > agent.promotedVersion;
	if (isAsDecided(agent.version, decided) && !mustCoverDraft)
		return { ...decided, needs: 'nothing' };

	const drafts = await readDrafts(client, agent);
	const otherChangesIn = (draft: AgentVersion): string[] => [
		...SETTINGS.filter(
			(key) => ![agent.version, settings].some((each) => sameJson(draft[key], each[key])),
		),
		...tools.otherChangesIn(draft.tools).map((name) => `the tool ${name}`),
	];
	const other = drafts.find((draft) => otherChangesIn(draft).length > 0);
	if (other && !wanted.replaceDraft) {
		throw new DraftInTheWay(
			`The Agent ${quote(agent.name)} has a draft, version ${other.version}, that also changes ${listed(otherChangesIn(other))}`,
			"If that change is wanted, promote the draft in BCTRL and run this again. If not, add the option 'Replace Draft' and turn it on" +
				(lacksApproval(agent, wanted)
					? `. The Agent requires approval, so also ${TURN_ON_APPROVE}`
					: ''),
		);
	}
	const [newest] = drafts;
	const isDrafted = newest && newest !== other && isAsDecided(newest, decided);
	return { ...decided, needs: isDrafted ? 'promotion' : 'version' };
}

/** A tool that no longer exists is taken out. */
async function heldTools(client: Client, agent: Agent): Promise<ToolChange[]> {
	const held = agent.version.tools.map((ref) => wantTool(client, agent, ref));
	const found = await Promise.all(held.map(async (tool) => await toolReader(client).findAny(tool)));
	return found.map((tool, at) =>
		tool
			? { action: 'add', id: tool.id, name: tool.name }
			: { action: 'remove', id: held[at].ref, name: held[at].ref },
	);
}
