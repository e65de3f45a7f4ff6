import type { Client } from '../../http/client';
import { sameJson } from '../../json';
import { quote } from '../../parse/scalars';
import { listed, Problem } from '../../problem';
import { isIdOf, type Reference } from '../../run/reference';
import { toolReader } from '../tool/reader';
import { readDrafts, type Agent, type AgentVersion } from './routes';
import { MAX_TOOLS, ToolSet, type ToolChange } from './toolSet';

/** All that a version holds besides its tools. */
export const SETTINGS = [
	'model',
	'instructions',
	'memory',
	'requireApprovalForPromotion',
	'scope',
] as const;

export interface Wanted {
	changes: ToolChange[];
	promote: boolean;
	/** This run is the approval, should the Agent require one. */
	approve: boolean;
	/** A draft with other changes is no obstacle. */
	replaceDraft: boolean;
}

export interface Decision {
	agent: Agent;
	tools: ToolSet;
	/** What is missing: a version with these tools, only its promotion, or nothing. */
	needs: 'version' | 'promotion' | 'nothing';
}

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
	if (tools.equals(agent.version.tools)) return { agent, tools, needs: 'nothing' };

	const drafts = await readDrafts(client, agent);
	const otherChangesIn = (draft: AgentVersion): string[] => [
		...SETTINGS.filter((key) => !sameJson(draft[key], agent.version[key])),
		...tools.otherChangesIn(draft.tools).map((name) => `the tool ${name}`),
	];
	const other = drafts.find((draft) => otherChangesIn(draft).length > 0);
	if (other && !wanted.replaceDraft) {
		throw new DraftInTheWay(
			`The Agent ${quote(agent.name)} has a draft, version ${other.version}, that also changes ${listed(otherChangesIn(other))}`,
			"If that change is wanted, promote the draft in BCTRL and run this again. If not, run Agent > Set Tools with the option 'Replace Draft'",
		);
	}
	const [newest] = drafts;
	const isDrafted = newest && newest !== other && tools.equals(newest.tools);
	return { agent, tools, needs: isDrafted ? 'promotion' : 'version' };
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
