import type { IDataObject } from 'n8n-workflow';

import type { Client } from '../../http/client';
import { sameJson } from '../../json';
import { adding, listed, Problem, quote } from '../../problem';
import { oneAtATime } from '../../run/order';
import { Progress } from '../../run/progress';
import { notFirstPlanned } from '../../run/removals';
import { toolReader } from '../tool/reader';
import { TURN_ON_APPROVE, type Promotion } from './promotion';
import {
	agentPath,
	isAgent,
	readAgent,
	readDrafts,
	readVersion,
	type Agent,
	type AgentVersion,
} from './routes';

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

const isAsDecided = (version: Content, change: Change) => differences(change, version).length === 0;

/** The output of every operation that changes an Agent. */
function report(change: Change, agent: Agent, dryRun: boolean): IDataObject {
	const [before, after] = [change.agent.version, change.next];
	const [from, to] = [before, after].map((each) => ({ ...each, tools: onlyIn(change, each) }));
	const keys = [...SETTINGS, 'tools' as const].filter((key) => !sameJson(from[key], to[key]));
	const changes = Object.fromEntries(keys.map((key) => [key, { from: from[key], to: to[key] }]));
	const [added, removed] = [onlyIn(change, after, before), onlyIn(change, before, after)];
	return { changes, tools: to.tools, added, removed, agent, dryRun };
}

export const lacksApproval = ({ version }: Agent, { promote, approve }: Promotion): boolean =>
	version.requireApprovalForPromotion && promote && !approve;

class DraftInTheWay extends Problem {}

/** Applies the changes in order. All those that replace make one new set. */
async function changeOf(client: Client, agent: Agent, wanted: Wanted): Promise<Change> {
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
async function decide(client: Client, agent: Agent, wanted: Wanted): Promise<Change> {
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

/** How long another worker may take from its update to its promotion. */
const OTHER_WRITER_MS = 2000;

/** By Agent. BCTRL has no revision check to keep two changes apart, so those of this process take turns. */
const inTurn = oneAtATime();

const reread = (client: Client, { id, spaceId: space }: Agent): Promise<Agent> =>
	readAgent(client, { space, ref: id, isName: false });

async function decideAfresh(client: Client, agent: Agent, wanted: Wanted): Promise<Change> {
	const attempt = async () => decide(client, await reread(client, agent), wanted);
	return attempt().catch(async (error: unknown) => {
		if (!(error instanceof DraftInTheWay)) throw error;
		await client.pause(OTHER_WRITER_MS);
		return attempt();
	});
}

/** Throws if the change cannot be made. The Agent may have been read in the middle of another change. */
export async function checkChange(client: Client, agent: Agent, wanted: Wanted): Promise<Change> {
	return decide(client, agent, wanted).catch(async () =>
		inTurn(agent.id, () => decideAfresh(client, agent, wanted)),
	);
}

export const needsApproval = ({ name }: Agent): Problem =>
	new Problem(
		`The Agent ${quote(name)} needs approval for a new version`,
		`If this workflow may give it, ${TURN_ON_APPROVE}`,
	);

/** Makes the change in one new version, unless the Agent or a draft has it, or this is a dry run. */
export async function changeAgent(
	client: Client,
	known: Agent,
	wanted: Wanted,
	progress: Progress<{ from: number; action: string }> = new Progress(),
): Promise<IDataObject> {
	const { notes } = progress;
	/** Compares with the version that was promoted before the try that made the change. */
	async function done(action: string, agent: Agent, before = agent): Promise<IDataObject> {
		notes.action = action;
		const version = await readVersion(client, before, notes.from ?? before.promotedVersion);
		const change = await changeOf(client, { ...before, version }, wanted);
		return { action, ...report(change, agent, false) };
	}
	if (notes.action) return done(notes.action, await reread(client, known));
	const change = await changeOf(client, known, wanted);
	const isChange = wanted.version || wanted.coversDrafts || !isAsDecided(known.version, change);
	if (wanted.dryRun) {
		const unapproved = isChange && lacksApproval(known, wanted) && needsApproval(known);
		const blocked =
			wanted.refusal ??
			(await checkChange(client, known, wanted).then(() => unapproved, Problem.from));
		const action = !isChange ? 'unchanged' : wanted.promote ? 'promoted' : 'drafted';
		return {
			action,
			...(blocked && { blocked: blocked.fullText }),
			...report(change, known, true),
		};
	}
	if (!isChange && !progress.hasEffect) return done('unchanged', known);
	return inTurn(known.id, async () => {
		const decision = await decideAfresh(client, known, wanted);
		const { agent } = decision;
		const isLive = decision.number === agent.promotedVersion;
		// An earlier try may have got through without hearing so.
		if (isLive && wanted.promote && progress.hasEffect) return done('promoted', agent);
		notes.from = agent.promotedVersion;
		if (isLive) return done('unchanged', agent);

		const drafted = decision.number ? agent : await addDraft(client, decision, progress);
		if (!wanted.promote) return done('drafted', drafted, agent);
		const number = decision.number ?? drafted.latestVersion;
		// BCTRL may take an API key for a person, and let it promote.
		if (lacksApproval(agent, wanted)) {
			throw new Problem(
				`${whereChangeIs(agent, number)}, which needs approval`,
				`Promote it in BCTRL. Or, to let this node approve, ${TURN_ON_APPROVE}`,
			);
		}
		return done('promoted', await promote(client, decision, number, progress), agent);
	});
}

const whereChangeIs = ({ name, promotedVersion }: Agent, number: number): string =>
	`The change to the Agent ${quote(name)} is in ${number > promotedVersion ? 'a draft, ' : ''}version ${number}`;

async function addDraft(client: Client, change: Change, progress: Progress): Promise<Agent> {
	const { id, name, spaceId: space, latestVersion, promotedVersion } = change.agent;
	// Every setting is sent, as BCTRL does not say which version it takes the others from.
	const request = { method: 'PATCH', path: agentPath(id), space, body: change.next } as const;
	const drafted = await client
		.write(request, isAgent, progress.step(`after${latestVersion}`))
		.catch(adding(`It concerns the Agent ${quote(name)}`));
	if (drafted.latestVersion === latestVersion + 1 && drafted.promotedVersion === promotedVersion) {
		return drafted;
	}
	throw new Problem(
		`Someone else changed the Agent ${quote(name)} at the same moment, so version ${drafted.latestVersion} was not promoted`,
		'That draft has this change, but not the other. In BCTRL, promote a version with all that you want to keep, then run this again',
	);
}

async function promote(
	client: Client,
	decision: Change,
	draft: number,
	progress: Progress,
): Promise<Agent> {
	const { id, name, spaceId: space } = decision.agent;
	const path = `${agentPath(id)}/versions/${draft}/promote`;
	const agent = await client
		.write({ method: 'POST', path, space, body: {} }, isAgent, progress.step(`promote${draft}`))
		.catch((error: unknown) => {
			const problem = Problem.from(error);
			const where = whereChangeIs(decision.agent, draft);
			throw problem.facts.code === 'agent.promotion_approval_required'
				? problem.reworded(`${where}, which this key may not approve`, 'Promote it in BCTRL')
				: problem.with(`${where}. Running this again promotes it`);
		});
	if (isAsDecided(agent.version, decision)) return agent;
	throw new Problem(
		`The Agent ${quote(name)} does not have the tools and settings of version ${draft}`,
		'Look at its versions in BCTRL',
	);
}
