import type { Client } from '../../http/client';
import type { ApiRequest } from '../../http/request';
import { sameJson } from '../../json';
import { remembered } from '../../memo';
import { quote } from '../../parse/scalars';
import { Problem } from '../../problem';
import { oneAtATime } from '../../run/order';
import type { Progress } from '../../run/progress';
import { agentPath, isAgent, readAgent, readDrafts, type Agent, type AgentVersion } from './routes';
import { MAX_TOOLS, ToolSet, type ToolChange } from './toolSet';

/** All that a version holds besides its tools. */
const SETTINGS = [
	'model',
	'instructions',
	'memory',
	'requireApprovalForPromotion',
	'scope',
] as const;

export interface Wanted {
	changes: ToolChange[];
	promote: boolean;
}

interface Decision {
	tools: ToolSet;
	/** What is missing: a version with these tools, only its promotion, or nothing. */
	needs: 'version' | 'promotion' | 'nothing';
}

export type Done = {
	agent: Agent;
	action: 'promoted' | 'drafted' | 'unchanged';
};

/** Writes nothing, and throws if the change cannot be made safely. */
export async function decide(client: Client, agent: Agent, { changes }: Wanted): Promise<Decision> {
	const tools = new ToolSet(agent.version.tools, changes);
	if (tools.ids.length > MAX_TOOLS) {
		throw new Problem(
			`The Agent ${quote(agent.name)} would have ${tools.ids.length} tools, and BCTRL allows ${MAX_TOOLS}`,
			'Give it fewer, or remove some first',
		);
	}
	if (tools.equals(agent.version.tools)) return { tools, needs: 'nothing' };
	const drafts = await readDrafts(client, agent);
	for (const draft of drafts) assertNoOtherChange(agent, draft, tools);
	return { tools, needs: drafts[0] && tools.equals(drafts[0].tools) ? 'promotion' : 'version' };
}

function assertNoOtherChange({ name, version }: Agent, draft: AgentVersion, tools: ToolSet): void {
	const settings = SETTINGS.filter((key) => !sameJson(draft[key], version[key]));
	const others = [...settings, ...tools.otherChangesIn(draft.tools).map((id) => `the tool ${id}`)];
	if (others.length === 0) return;
	throw new Problem(
		`The Agent ${quote(name)} has a draft, version ${draft.version}, that also changes ${others.slice(0, 5).join(', ')}`,
		'A new version would either release that change or bury it. In BCTRL, promote the draft or a newer version without the change, then run this again',
	);
}

/** By Agent. BCTRL has no revision check to keep two changes apart, so those of this process take turns. */
const turns = new Map<string, ReturnType<typeof oneAtATime>>();

/** Gives the Agent its tools in one new version, unless it has them or a draft does. */
export async function giveTools(
	client: Client,
	{ id, spaceId: space }: Agent,
	wanted: Wanted,
	progress: Progress,
): Promise<Done> {
	const change = async (): Promise<Done> => {
		const agent = await readAgent(client, { space, ref: id, isName: false });
		return await draftAndPromote(client, agent, wanted, progress);
	};
	return await remembered(turns, id, oneAtATime)(change);
}

async function draftAndPromote(
	client: Client,
	agent: Agent,
	wanted: Wanted,
	progress: Progress<Pick<Done, 'action'>>,
): Promise<Done> {
	const { notes } = progress;
	if (notes.action) return { agent, action: notes.action };
	const finish = (current: Agent, action: Done['action']): Done => {
		notes.action = action;
		return { agent: current, action };
	};

	const { tools, needs } = await decide(client, agent, wanted);
	// An earlier try may have got through without hearing so.
	const wasOurs = wanted.promote && progress.hasEffect;
	if (needs === 'nothing') return finish(agent, wasOurs ? 'promoted' : 'unchanged');
	const drafted = needs === 'version' ? await addDraft(client, agent, tools, progress) : agent;
	if (!wanted.promote) return finish(drafted, 'drafted');
	return finish(await promote(client, drafted, tools, progress), 'promoted');
}

async function addDraft(
	client: Client,
	agent: Agent,
	tools: ToolSet,
	progress: Progress,
): Promise<Agent> {
	const { id, name, spaceId: space, version, latestVersion, promotedVersion } = agent;
	// Every setting is sent, as BCTRL does not say which version it takes the others from.
	const body = {
		...Object.fromEntries(SETTINGS.map((key) => [key, version[key]])),
		tools: tools.ids,
	};
	const request: ApiRequest = { method: 'PATCH', path: agentPath(id), space, body };
	const drafted = await client
		.write(request, isAgent, progress.step(`after${latestVersion}`))
		.catch((error: unknown) => {
			const problem = Problem.from(error);
			throw problem.with(
				problem.facts.code === 'tool.not_found' &&
					"The Agent may still list a tool that was deleted. Remove that one by its ID, or set 'Action' to Replace All",
			);
		});
	if (drafted.latestVersion === latestVersion + 1 && drafted.promotedVersion === promotedVersion) {
		return drafted;
	}
	throw new Problem(
		`Someone else changed the Agent ${quote(name)} at the same moment, so version ${drafted.latestVersion} was not promoted`,
		'That draft has the new tools, but not the other change. In BCTRL, promote a version with all that you want to keep, then run this again',
	);
}

async function promote(
	client: Client,
	{ id, name, spaceId: space, latestVersion: draft }: Agent,
	tools: ToolSet,
	progress: Progress,
): Promise<Agent> {
	const path = `${agentPath(id)}/versions/${draft}/promote`;
	const agent = await client
		.write({ method: 'POST', path, space, body: {} }, isAgent, progress.step(`promote${draft}`))
		.catch((error: unknown) => {
			const problem = Problem.from(error);
			const where = `The new tools of the Agent ${quote(name)} are in a draft, version ${draft}`;
			throw problem.facts.code === 'agent.promotion_approval_required'
				? problem.reworded(`${where}, which needs approval`, 'Have a person promote it in BCTRL')
				: problem.with(`${where}. Running this again promotes it`);
		});
	if (tools.equals(agent.version.tools)) return agent;
	throw new Problem(
		`BCTRL took version ${draft} of the Agent ${quote(name)}, but the Agent does not have the tools that were sent`,
		'Look at its versions in BCTRL',
	);
}
