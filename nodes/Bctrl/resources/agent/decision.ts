// What a change makes of an Agent, and whether it may be made. Nothing here writes.
import type { IDataObject } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { sameJson } from '../../json';
import { listed, Problem, quote } from '../../problem';
import { notFirstPlanned } from '../../run/removals';
import { toolReader } from '../tool/reader';
import { lacksApproval, TURN_ON_APPROVE, type Promotion } from './promotion';
import { readDrafts, type Agent, type AgentVersion } from './routes';

export const MAX_TOOLS = 100;

export const TOOL_ACTIONS = ['add', 'remove', 'replace'] as const;

export interface ToolChange {
	action: (typeof TOOL_ACTIONS)[number];
	id: string;
	name: string;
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

type Content = Settings & { tools: string[] };

export interface Wanted extends Promotion {
	changes: ToolChange[];
	/** Those that it lacks stay as they are, in `scope` too. */
	settings?: Settings;
	/** An existing version, to be promoted as it is. */
	version?: AgentVersion;
	/** The IDs of the only tools that a replacement may take out. */
	mayDrop?: string[];
	/** No draft may be left that lacks the change. */
	coversDrafts?: boolean;
	/** What a dry run has found in the way. */
	refusal?: Problem | void;
}

export interface Change {
	/** As it was before. */
	agent: Agent;
	/** The whole of the new version. */
	next: Content;
	/** The tools that go only because a replacement lacks them. */
	dropped: ToolChange[];
	/** Tells the IDs and names of its tools, as a version may list either. */
	known: ToolChange[];
	/** The version that holds the change already. */
	number?: number;
}

/** The names of the tools that one version has and the other lacks. */
function onlyIn({ known }: Change, own: Content, other?: Content): string[] {
	const idsOf = (version?: Content): string[] =>
		version?.tools.map((ref) => known.findLast(({ name }) => name === ref)?.id ?? ref) ?? [];
	const others = idsOf(other);
	const ids = idsOf(own).filter((id) => !others.includes(id));
	return ids.map((ref) => known.findLast(({ id }) => id === ref)?.name ?? ref).sort();
}

const differences = (change: Change, a: Content, b = change.next): string[] => [
	...SETTINGS.filter((key) => !sameJson(a[key], b[key])),
	...[...onlyIn(change, a, b), ...onlyIn(change, b, a)].map((name) => `the tool ${name}`),
];

export const isAsDecided = (version: Content, change: Change): boolean =>
	differences(change, version).length === 0;

/** The output of every operation that changes an Agent. */
export function report(change: Change, agent: Agent, dryRun: boolean): IDataObject {
	const [before, after] = [change.agent.version, change.next];
	const [from, to] = [before, after].map((each) => ({ ...each, tools: onlyIn(change, each) }));
	const keys = [...SETTINGS, 'tools' as const].filter((key) => !sameJson(from[key], to[key]));
	const changes = Object.fromEntries(keys.map((key) => [key, { from: from[key], to: to[key] }]));
	const [added, removed] = [onlyIn(change, after, before), onlyIn(change, before, after)];
	return { changes, tools: to.tools, added, removed, agent, dryRun };
}

export class DraftInTheWay extends Problem {}

/** Applies the changes in order. All those that replace make one new set. */
export async function changeOf(client: Client, agent: Agent, wanted: Wanted): Promise<Change> {
	const { version: base = agent.version, settings } = wanted;
	const held = await heldTools(client, agent);
	const all = [...(await heldTools(client, { ...agent, version: base })), ...wanted.changes];
	const firstReplace = all.findIndex(({ action }) => action === 'replace');
	const ids = new Set<string>();
	for (const { action, id } of all.slice(Math.max(firstReplace, 0))) {
		if (action === 'remove') ids.delete(id);
		else ids.add(id);
	}
	const named = new Set(all.filter(({ action }) => action === 'remove').map(({ id }) => id));
	const next = {
		...Object.fromEntries(SETTINGS.map((key) => [key, settings?.[key] ?? base[key]])),
		scope: { ...base.scope, ...settings?.scope },
		tools: [...ids],
	};
	const dropped = held.filter(({ id }) => !ids.has(id) && !named.has(id));
	return { agent, next, dropped, known: [...held, ...all] };
}

/** Writes nothing, and throws if the change cannot be made safely. */
export async function decide(client: Client, agent: Agent, wanted: Wanted): Promise<Change> {
	const change = await changeOf(client, agent, wanted);
	if (wanted.version) return { ...change, number: wanted.version.version };
	if (change.next.tools.length > MAX_TOOLS) {
		throw new Problem(
			`The Agent ${quote(agent.name)} would have ${change.next.tools.length} tools, and BCTRL allows ${MAX_TOOLS}`,
			'Give it fewer, or remove some first',
		);
	}
	const unplanned = change.dropped.find(({ id }) => wanted.mayDrop?.includes(id) === false);
	if (unplanned) throw notFirstPlanned(quote(unplanned.name));
	const mustCoverDraft = wanted.coversDrafts && agent.latestVersion > agent.promotedVersion;
	if (isAsDecided(agent.version, change) && !mustCoverDraft) {
		return { ...change, number: agent.promotedVersion };
	}

	const drafts = await readDrafts(client, agent);
	function otherChangesIn(draft: AgentVersion): string[] {
		const own = differences(change, draft, agent.version);
		return differences(change, draft).filter((each) => own.includes(each));
	}
	const other = drafts.find((draft) => otherChangesIn(draft).length > 0);
	if (other && !wanted.replaceDraft) {
		throw new DraftInTheWay(
			`The Agent ${quote(agent.name)} has a draft, version ${other.version}, that also changes ${listed(otherChangesIn(other))}`,
			"A version that was rolled back counts as a draft. If its change is wanted, promote it and run this again. If not, add the option 'Replace Draft' and turn it on" +
				(lacksApproval(agent, wanted)
					? `. The Agent requires approval, so also ${TURN_ON_APPROVE}`
					: ''),
		);
	}
	const [newest] = drafts;
	return newest && isAsDecided(newest, change) ? { ...change, number: newest.version } : change;
}

/** A tool that no longer exists is taken out. */
export async function heldTools(client: Client, agent: Agent): Promise<ToolChange[]> {
	const held = agent.version.tools.map((ref) => toolReader(client).wantRef(agent.spaceId, ref));
	const found = await Promise.all(held.map(async (tool) => toolReader(client).findAny(tool)));
	return found.map((tool, at) =>
		tool
			? { action: 'add', id: tool.id, name: tool.name }
			: { action: 'remove', id: held[at].ref, name: held[at].ref },
	);
}
