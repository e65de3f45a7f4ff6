import { setting } from '../../form/fields';
import type { Client } from '../../http/client';
import { collect } from '../../http/pager';
import { groupBy, remembered } from '../../memo';
import { oneOf } from '../../parse/scalars';
import { adding, hasStatus, listed, Problem, quote } from '../../problem';
import type { Item } from '../../run/operation';
import { notFirstPlanned } from '../../run/removals';
import { changeAgent, checkChange } from '../agent/change';
import type { ToolChange, Wanted } from '../agent/decision';
import {
	lacksApproval,
	needsApproval,
	promotionOptions,
	readPromotionOptions,
	type PromotionOptions,
} from '../agent/promotion';
import { agentList, readDrafts, type Agent } from '../agent/routes';
import { toolReader, ToolReader } from '../tool/reader';
import type { Tool } from '../tool/routes';

const toolsInUseField = setting('Tools in Use', 'toolsInUse', {
	type: 'options',
	default: 'refuse',
	description: 'What to do when an Agent, or a draft of one, has a tool that is to be deleted',
	options: [
		{ name: 'Refuse', value: 'refuse', description: 'Write nothing, and name the Agents' },
		{
			name: 'Take From Agents',
			value: 'release',
			description: 'First give each Agent a new version without it',
		},
		{ name: 'Delete Anyway', value: 'ignore', description: 'The Agents go on listing it' },
	],
});

export const inUseOptions = [toolsInUseField, ...promotionOptions];

const CHOICES = ['refuse', 'release', 'ignore'] as const;

export interface InUse extends PromotionOptions {
	toolsInUse: (typeof CHOICES)[number];
}

export const readInUse = (item: Item): InUse => ({
	toolsInUse: item.values.options.optional(toolsInUseField, oneOf(CHOICES)) ?? 'refuse',
	...readPromotionOptions(item),
});

function inUse(name: string, holders: Holder[]): Problem {
	const agents = holders.map(
		({ agent, isPromoted }) => quote(agent.name) + (isPromoted ? '' : ' (in a draft)'),
	);
	return new Problem(
		`The tool ${quote(name)} cannot be deleted while ${agents.length > 1 ? 'these Agents have' : 'this Agent has'} it: ${listed(agents.sort())}`,
		`If they can do without it, set the option '${toolsInUseField.displayName}' to Take From Agents`,
	);
}

/** An Agent that lists a tool. */
interface Holder {
	agent: Agent;
	/** False if only a draft lists it. */
	isPromoted: boolean;
}

type HoldersOf = (tool: Tool) => Holder[];

/** Reads the Agents of a Space, with their drafts. */
export async function readHolders(client: Client, space: string | undefined): Promise<HoldersOf> {
	const agents = client.version.isDated ? await collect(client, agentList(space)) : [];
	const drafts = await Promise.all(agents.map((agent) => readDrafts(client, agent)));
	const byRef = new Map<string, Agent[]>();
	for (const [at, agent] of agents.entries()) {
		const refs = [agent.version, ...drafts[at]].flatMap(({ tools }) => tools);
		for (const ref of refs) remembered(byRef, ref, () => []).push(agent);
	}
	return ({ id, name }) =>
		[...new Set([id, name].flatMap((ref) => byRef.get(ref) ?? []))].map((agent) => ({
			agent,
			isPromoted: [id, name].some((ref) => agent.version.tools.includes(ref)),
		}));
}

export interface Deletion {
	tool: Tool;
	/** The name of the tool that each Agent gets in its place, whatever Tools in Use says. */
	successor?: string;
	holders: Holder[];
	/** Why the tool must stay. */
	refusal?: Problem;
}

/** How a plan saw each tool that it deletes, by ID. It is kept for a retry. */
export type Seen = Record<string, { revision?: string | null; agents: string[] }>;

export const seenIn = (deletions: Deletion[]): Seen =>
	Object.fromEntries(
		deletions.map(({ tool, holders }) => [
			tool.id,
			{ revision: tool.currentRevisionId, agents: holders.map(({ agent }) => agent.id) },
		]),
	);

/** An Agent may have lost the tool since, as to an earlier try. */
function isAsSeen(seen: Seen, tool: Tool, holders: Holder[]): boolean {
	const { revision, agents } = seen[tool.id] ?? {};
	const isSame = agents !== undefined && revision === tool.currentRevisionId;
	return isSame && holders.every(({ agent }) => agents.includes(agent.id));
}

export const refusalOfRetry = (seen: Seen, { tool, holders }: Deletion): Problem | undefined =>
	isAsSeen(seen, tool, holders) ? undefined : notFirstPlanned(quote(tool.name));

export const usedBy = ({ holders }: Deletion): string[] =>
	holders.map(({ agent }) => agent.name).sort();

/** The deletions that are made together in one Space. All that they take from an Agent makes one version. */
export class Deletions<Given extends Pick<Deletion, 'tool' | 'successor'>> {
	all: Array<Given & Deletion> = [];
	private mayIgnoreAgents = false;
	private cleared?: Promise<void>;

	constructor(
		private readonly client: Client,
		private readonly space: string | undefined,
		private readonly settings: InUse,
	) {}

	/** Finds who has each tool, and what would be refused. Writes nothing. */
	async plan(given: Given[]): Promise<this> {
		if (given.length === 0) return this;
		this.mayIgnoreAgents =
			this.settings.toolsInUse === 'ignore' && !given.some(({ successor }) => successor);
		const holdersOf = await this.unlessHidden(this.client.once(readHolders, this.space));
		this.all = given.map((each) => {
			const holders = holdersOf(each.tool);
			const isRefused =
				this.settings.toolsInUse === 'refuse' && !each.successor && holders.length > 0;
			return { ...each, holders, refusal: isRefused ? inUse(each.tool.name, holders) : undefined };
		});
		await this.forEachAgent(async (agent, wanted) => {
			await checkChange(this.client, agent, wanted);
			if (lacksApproval(agent, wanted)) throw needsApproval(agent);
		});
		return this;
	}

	/**
	 * Comes before the deletion itself, and throws if the tool must stay.
	 * @param looksAgain Other work has come between the plan and this.
	 */
	async clearWayFor(deletion: Deletion, looksAgain: boolean): Promise<void> {
		await (this.cleared ??= (async () => {
			if (looksAgain) await this.refuseChanged();
			await this.forEachAgent(async (agent, wanted) => {
				await changeAgent(this.client, agent, wanted);
			});
		})());
		if (deletion.refusal) throw deletion.refusal;
	}

	private async refuseChanged(): Promise<void> {
		const { client, space } = this;
		const reader = new ToolReader(client);
		const wanted = this.all.map(({ tool }) => reader.wantRef(space, tool.id));
		const [holdersOf, tools] = await Promise.all([
			this.unlessHidden(readHolders(client, space)),
			Promise.all(wanted.map((each) => reader.find(each))),
		]);
		const seen = seenIn(this.all);
		for (const [at, tool] of tools.entries()) {
			if (!tool || isAsSeen(seen, tool, holdersOf(tool))) continue;
			this.all[at].refusal ??= new Problem(
				`Someone has changed ${quote(tool.name)}, or given it to an Agent, since the plan was made`,
				'Start a new execution, which plans again',
			);
		}
	}

	/** What `work` throws for an Agent keeps all the tools that it was to lose. */
	private async forEachAgent(work: (agent: Agent, wanted: Wanted) => Promise<void>): Promise<void> {
		const { toolsInUse, approve, replaceDraft } = this.settings;
		const taken = this.all
			.filter(({ refusal, successor }) => !refusal && (successor ?? toolsInUse === 'release'))
			.flatMap((deletion) => deletion.holders.map((holder) => ({ ...holder, deletion })));
		const works = groupBy(taken, ({ agent }) => agent.id).map(async (group) => {
			try {
				const changes = await Promise.all(group.map((each) => this.changesFor(each)));
				const coversDrafts = group.some(({ isPromoted }) => !isPromoted);
				const wanted = {
					changes: changes.flat(),
					promote: true,
					approve,
					replaceDraft,
					coversDrafts,
				};
				await work(group[0].agent, wanted);
			} catch (error) {
				for (const { deletion } of group) deletion.refusal ??= Problem.from(error);
			}
		});
		await Promise.all(works);
	}

	private async changesFor({
		deletion,
		isPromoted,
	}: Holder & { deletion: Deletion }): Promise<ToolChange[]> {
		const { tool, successor: name } = deletion;
		const removal: ToolChange = { action: 'remove', id: tool.id, name: tool.name };
		if (!name || !isPromoted) return [removal];
		// While the plan is made, it may not exist yet.
		const next = await toolReader(this.client).find({ space: this.space, ref: name, isName: true });
		return [removal, { action: 'add', id: next?.id ?? name, name }];
	}

	private async unlessHidden(reading: Promise<HoldersOf>): Promise<HoldersOf> {
		return reading.catch((error: unknown) => {
			if (this.mayIgnoreAgents && hasStatus(error, 403)) return () => [];
			return adding('Before it deletes, the node looks which Agents have the tools')(error);
		});
	}
}
